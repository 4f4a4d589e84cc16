package syntax

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tanto-repair/tanto/slicer/internal/concrete"
	"github.com/tanto-repair/tanto/slicer/internal/dialect"
)

// Limits on input. Later passes recurse over the tree, and rely on MaxDepth.
const (
	MaxBytes = 8 << 20
	MaxDepth = 2000
	// In TypeScript, esbuild reads what follows a ? (b) : c => twice, to see whether c is a type.
	maxAmbiguousArrows = 10
)

var (
	errTooDeep   = fmt.Errorf("source nests deeper than the limit of %d levels", MaxDepth)
	errTooSlow   = fmt.Errorf("source takes longer to parse than the limit of %s; it may not be code", concrete.TimeLimit)
	errAmbiguous = fmt.Errorf("source nests arrow functions after ? (…) : deeper than the limit of %d levels", maxAmbiguousArrows)
)

// parseWithinLimits runs the grammar, and refuses what would overwhelm esbuild or our own passes.
func parseWithinLimits(d dialect.Dialect, source []byte) (raw []concrete.Node, hasErrors bool, err error) {
	switch raw, hasErrors = concrete.Parse(d, source); {
	case raw == nil:
		err = errTooSlow
	case nesting(raw) > MaxDepth:
		err = errTooDeep
	case mayBacktrack(d, source) && ambiguousArrows(raw) > maxAmbiguousArrows:
		err = errAmbiguous
	}
	return raw, hasErrors, err
}

var ambiguousStart = regexp.MustCompile(`\?\s*(?:async\s*)?[(<]`)

func mayBacktrack(d dialect.Dialect, source []byte) bool {
	return (d == dialect.TypeScript || d == dialect.TSX) && bytes.Count(source, []byte("=>")) > maxAmbiguousArrows &&
		len(ambiguousStart.FindAllIndex(source, maxAmbiguousArrows+1)) > maxAmbiguousArrows
}

// ambiguousArrows is the deepest nesting of arrows that follow a ? and a ) :. It goes by tokens, since the tree may be broken.
func ambiguousArrows(raw []concrete.Node) (deepest int) {
	type level struct {
		outer, arrows            int
		afterQuestion, ambiguous bool
	}
	open, previous := []level{{}}, ""
	for i := range raw {
		top, kind := &open[len(open)-1], raw[i].Kind()
		switch {
		case kind == "(" || kind == "[" || kind == "{" || kind == "${":
			open = append(open, level{outer: top.outer + top.arrows})
		case (kind == ")" || kind == "]" || kind == "}") && len(open) > 1:
			open = open[:len(open)-1]
		case kind == "?":
			top.afterQuestion = true
		case kind == ":":
			top.ambiguous = top.afterQuestion && previous == ")"
		case kind == "=>" && top.ambiguous:
			top.arrows, top.afterQuestion, top.ambiguous = top.arrows+1, false, false
			deepest = max(deepest, top.outer+top.arrows)
		case kind == ";" || kind == "," || strings.HasSuffix(kind, "_statement") || strings.HasSuffix(kind, "_declaration") ||
			strings.HasSuffix(kind, "_definition") || strings.HasSuffix(kind, "_signature"):
			*top = level{outer: top.outer}
		}
		if kind != "comment" {
			previous = kind
		}
	}
	return deepest
}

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
