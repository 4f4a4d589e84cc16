package syntax

import (
	"encoding/binary"
	"errors"

	"github.com/tanto-repair/tanto/slicer/internal/dialect"
)

// An encoded tree is a list of unsigned varints, and of texts that each follow their length:
//
//	dialect, grammar, the counts of errors, nodes and tokens
//	each error's offset
//	each node's type, subtree size, start after the previous node's, length and value
//	each token's start after the previous token's end, length, and owner
//
// A type is a number, which on its first use is followed by a kind and a field.
const (
	noValue = iota
	valueAsWritten
	valueFollows
)

// Encode returns what Decode reads, or nil for a page.
func (t *Tree) Encode() []byte {
	if t.Page != nil {
		return nil
	}
	out := make([]byte, 0, 6*len(t.Nodes)+3*len(t.Tokens))
	put := func(numbers ...int) {
		for _, number := range numbers {
			out = binary.AppendUvarint(out, uint64(number))
		}
	}
	putText := func(text string) {
		put(len(text))
		out = append(out, text...)
	}
	put(int(t.Dialect), int(t.grammar), len(t.Errors), len(t.Nodes), len(t.Tokens))
	put(t.Errors...)
	types, start := map[[2]string]int{}, 0
	for n, node := range t.Nodes {
		nodeType := [2]string{node.Kind, node.Field}
		if number, known := types[nodeType]; known {
			put(number)
		} else {
			put(len(types))
			types[nodeType] = len(types)
			putText(node.Kind)
			putText(node.Field)
		}
		put(node.End-n, node.Start-start, node.Stop-node.Start)
		start = node.Start
		switch node.Value {
		case "":
			put(noValue)
		case string(t.Source[node.Start:node.Stop]):
			put(valueAsWritten)
		default:
			put(valueFollows)
			putText(node.Value)
		}
	}
	var previous Token
	for _, token := range t.Tokens {
		put(int(token.Start-previous.Stop), int(token.Stop-token.Start))
		out = binary.AppendVarint(out, int64(token.Owner-previous.Owner))
		previous = token
	}
	return out
}

var errEncoding = errors.New("the encoded tree is damaged, or is of another source")

// decoder reads zeros and empty texts once it has failed.
type decoder struct {
	bytes  []byte
	text   string // the same bytes, for values to share
	at     int
	failed bool
}

func (d *decoder) number() int {
	if d.at < len(d.bytes) && d.bytes[d.at] < 0x80 {
		d.at++
		return int(d.bytes[d.at-1])
	}
	number, length := binary.Uvarint(d.bytes[d.at:])
	d.at += max(length, 0)
	d.failed = d.failed || length <= 0
	return int(number)
}

// upTo reads a number that must be from 0 to a limit.
func (d *decoder) upTo(limit int) int {
	if number := d.number(); number >= 0 && number <= limit {
		return number
	}
	d.failed = true
	return 0
}

func (d *decoder) nextText() string {
	length := d.number()
	if length < 0 || length > len(d.text)-d.at {
		d.failed = true
		return ""
	}
	d.at += length
	return d.text[d.at-length : d.at]
}

// Decode rebuilds a tree. It checks that the nodes nest, and that every offset is in the source.
func Decode(source, encoded []byte) (*Tree, error) {
	d, text := &decoder{bytes: encoded, text: string(encoded)}, string(source)
	t := &Tree{Dialect: dialect.Dialect(d.upTo(int(dialect.Java))), grammar: dialect.Dialect(d.upTo(int(dialect.Java))), Source: source, lineStarts: lineStarts(source)}
	errorCount := d.upTo(len(encoded))
	t.Nodes, t.Tokens = make([]Node, d.upTo(len(encoded))), make([]Token, d.upTo(len(encoded)))
	for range errorCount {
		t.Errors = append(t.Errors, d.upTo(len(source)))
	}
	var types [][2]string
	parent, start := None, 0
	for n := range t.Nodes {
		number := d.upTo(len(types))
		if number == len(types) {
			types = append(types, [2]string{d.nextText(), d.nextText()})
		}
		for parent > 0 && t.Nodes[parent].End <= n {
			parent = t.Nodes[parent].Parent
		}
		node := &t.Nodes[n]
		node.Kind, node.Field, node.Parent, node.End = types[number][0], types[number][1], parent, n+d.upTo(len(t.Nodes)-n)
		start += d.number()
		node.Start, node.Stop = start, start+d.upTo(len(source)-start)
		if d.failed || start < 0 || node.End == n || parent != None && node.End > t.Nodes[parent].End {
			return nil, errEncoding
		}
		switch d.number() {
		case valueAsWritten:
			node.Value = text[node.Start:node.Stop]
		case valueFollows:
			node.Value = d.nextText()
		}
		parent = n
	}
	stop, owner := 0, 0
	for i := range t.Tokens {
		start = stop + d.number()
		stop = start + d.upTo(len(source)-start)
		zigzag := d.number()
		owner += zigzag>>1 ^ -(zigzag & 1)
		d.failed = d.failed || start < 0 || owner < 0 || owner >= len(t.Nodes)
		t.Tokens[i] = Token{int32(start), int32(stop), int32(owner)}
	}
	if d.failed || d.at != len(encoded) || len(t.Nodes) == 0 || t.Nodes[0].Stop != len(source) {
		return nil, errEncoding
	}
	return t, nil
}
