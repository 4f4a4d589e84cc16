package edit

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
)

// Fingerprint hashes the tree's kinds, fields, values and shape. Layout,
// comments, quote style and optional punctuation leave no trace in those.
// What surrounds the <script> blocks of a page counts as text.
func (t Tree) Fingerprint() [sha256.Size]byte {
	buffer := make([]byte, 0, 40*len(t.Nodes))
	for n := range t.Nodes {
		node := &t.Nodes[n]
		buffer = binary.AppendUvarint(buffer, uint64(node.End-n))
		for _, text := range [...]string{node.Kind, node.Field, node.Value} {
			buffer = append(append(buffer, text...), 0)
		}
	}
	// Around a syntax error, the tree no longer implies the punctuation.
	if len(t.SyntaxErrors()) > 0 {
		for _, token := range t.tokens() {
			buffer = append(append(buffer, token.text...), 0)
		}
	}
	return sha256.Sum256(append(buffer, t.markupWithoutSpace()...))
}

// sameCode reports whether two trees have the same fingerprint, mostly without hashing them.
func (t Tree) sameCode(other Tree) bool {
	if len(t.Nodes) != len(other.Nodes) || !t.SameMarkup(other) {
		return false
	}
	for n := range t.Nodes {
		if a, b := &t.Nodes[n], &other.Nodes[n]; a.End != b.End || a.Value != b.Value || a.Kind != b.Kind || a.Field != b.Field {
			return false
		}
	}
	return len(t.SyntaxErrors())+len(other.SyntaxErrors()) == 0 || t.Fingerprint() == other.Fingerprint()
}

// SameMarkup reports whether two trees agree outside their <script> blocks, white space aside.
func (t Tree) SameMarkup(other Tree) bool {
	return bytes.Equal(t.markupWithoutSpace(), other.markupWithoutSpace())
}

func (t Tree) markupWithoutSpace() []byte { return bytes.Join(bytes.Fields(t.Markup()), nil) }

type token struct {
	text        string
	start, stop int
}

// tokens lists the leaves, the keywords and each punctuation character, but
// not commas and semicolons, which are often optional.
func (t Tree) tokens() []token {
	var tokens []token
	offset := 0
	scanTo := func(limit int) {
		for offset = t.nextToken(offset); offset < limit; offset = t.nextToken(offset) {
			start := offset
			offset = min(t.pastToken(start), limit)
			if text := string(t.Source[start:offset]); text != "," && text != ";" {
				tokens = append(tokens, token{text, start, offset})
			}
		}
	}
	for n := range t.Nodes {
		if node := &t.Nodes[n]; node.Value != "" {
			scanTo(node.Start)
			tokens = append(tokens, token{node.Value, node.Start, node.Stop})
			offset = node.Stop
		}
	}
	scanTo(len(t.Source))
	return tokens
}
