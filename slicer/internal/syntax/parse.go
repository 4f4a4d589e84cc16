package syntax

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/tanto-repair/tanto/slicer/internal/concrete"
	"github.com/tanto-repair/tanto/slicer/internal/dialect"
	"github.com/tanto-repair/tanto/slicer/internal/mend"
	"github.com/tanto-repair/tanto/slicer/internal/validity"
)

// Limits on input. Later passes recurse over the tree, and rely on MaxDepth.
const (
	MaxBytes = 8 << 20
	MaxDepth = 2000
)

// Parse builds the tree of source. Syntax errors are recorded in the tree;
// only binary input and input beyond the limits are refused.
func Parse(d dialect.Dialect, source []byte) (*Tree, error) {
	if err := checkText(source); err != nil {
		return nil, err
	}
	raw, faulty := concrete.Parse(d, source)
	if err := checkDepth(raw); err != nil {
		return nil, err
	}
	mended := mend.Tree(d, source, raw, faulty)
	if err := checkDepth(mended.Nodes); err != nil {
		return nil, err
	}
	return build(d, source, mended), nil
}

// Up to this size, no nesting can exhaust the stack of esbuild's recursive parser.
const shallowBytes = 32 << 10

// Check returns the first syntax error or early error in source, by esbuild.
func Check(d dialect.Dialect, source []byte) error {
	if err := checkText(source); err != nil {
		return err
	}
	if len(source) > shallowBytes {
		raw, _ := concrete.Parse(d, source)
		if err := checkDepth(raw); err != nil {
			return err
		}
	}
	return validity.Check(d, source)
}

// Check is the package's Check for a source whose nesting is already known to be within the limit.
func (t *Tree) Check() error { return validity.Check(t.Dialect, t.Source) }

func checkText(source []byte) error {
	if len(source) > MaxBytes {
		return fmt.Errorf("source is larger than the limit of %d MiB", MaxBytes>>20)
	}
	nul := bytes.IndexByte(source, 0)
	switch {
	case looksLikeUTF16(source):
		return errors.New("source looks like UTF-16; convert it to UTF-8")
	case nul >= 0:
		return fmt.Errorf("source is binary: it has a NUL byte at offset %d", nul)
	}
	return nil
}

// looksLikeUTF16 finds a byte order mark, or ASCII text with a zero beside each byte.
func looksLikeUTF16(source []byte) bool {
	if bytes.HasPrefix(source, []byte{0xFF, 0xFE}) || bytes.HasPrefix(source, []byte{0xFE, 0xFF}) {
		return true
	}
	head := source[:min(len(source), 64)]
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	return len(head) >= 4 && min(zeros[0], zeros[1]) == 0 && 5*max(zeros[0], zeros[1]) >= 2*len(head)
}

var errTooDeep = fmt.Errorf("source nests deeper than the limit of %d levels", MaxDepth)

func checkDepth(raw []concrete.Node) error {
	if nesting(raw) > MaxDepth {
		return errTooDeep
	}
	return nil
}

// nesting is the depth of a concrete tree.
func nesting(raw []concrete.Node) (deepest int) {
	var open []uint32
	for i := range raw {
		for len(open) > 0 && int(open[len(open)-1]) <= i {
			open = open[:len(open)-1]
		}
		open = append(open, raw[i].End)
		if deepest = max(deepest, len(open)); raw[i].Kind() == concrete.Error {
			deepest = max(deepest, unfinished(raw, i))
		}
	}
	return deepest
}

// unfinished counts the tokens of an error node that open something, such as
// brackets and operators: the grammar leaves them flat where they never close.
func unfinished(raw []concrete.Node, r int) (count int) {
	for c := r + 1; c < int(raw[r].End); c = int(raw[c].End) {
		switch kind := raw[c].Kind(); {
		case kind == ")" || kind == "]" || kind == "}":
			count--
		case !raw[c].Named() && kind != "," && kind != ";" && kind != ".":
			count++
		}
	}
	return count
}
