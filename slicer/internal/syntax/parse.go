package syntax

import (
	"github.com/tanto-repair/tanto/slicer/internal/dialect"
	"github.com/tanto-repair/tanto/slicer/internal/recovery"
	"github.com/tanto-repair/tanto/slicer/internal/validity"
)

// Parse builds the tree of source. Syntax errors are recorded in the tree;
// only binary input and input beyond the limits are refused.
func Parse(d dialect.Dialect, source []byte) (*Tree, error) {
	if err := checkText(source); err != nil {
		return nil, err
	}
	if d == dialect.Java {
		return parseJava(source)
	} else if d.IsMarkup() {
		return parsePage(d, source, nil)
	}
	raw, hasErrors, err := parseWithinLimits(d, source)
	if err != nil {
		return nil, err
	}
	recovered := recovery.Tree(d, source, raw, hasErrors)
	if nesting(recovered.Nodes) > MaxDepth {
		return nil, errTooDeep
	}
	return build(d, source, recovered), nil
}

// Up to this size, no nesting can exhaust the stack of esbuild's recursive parser.
const shallowBytes = 32 << 10

// Check returns the first syntax error or early error in source, by esbuild, or for Java by the grammar.
func Check(d dialect.Dialect, source []byte) error {
	if err := checkText(source); err != nil {
		return err
	}
	if d == dialect.Java || d.IsMarkup() {
		t, err := Parse(d, source)
		if err != nil {
			return err
		}
		return t.Check()
	}
	if len(source) > shallowBytes || mayBacktrack(d, source) {
		if _, _, err := parseWithinLimits(d, source); err != nil {
			return err
		}
	}
	return validity.Check(d, source)
}

// Check is the package's Check for a source whose nesting is already known to be within the limit.
func (t *Tree) Check() error {
	if t.Dialect == dialect.Java {
		return t.checkJava()
	} else if t.Page != nil {
		return t.checkPage()
	}
	return validity.Check(t.Dialect, t.Source)
}
