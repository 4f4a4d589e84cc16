// Package templates lists small edits of a line, in the manner of TBar (Liu et al., ISSTA 2019).
//
// For the line
//
//	if (i <= items.length) return
//
// it offers `i < items.length`, `items.length - 1`, another variable in place of i, and some hundreds more.
// Each edit has a weight, which says how usual such a fix is: 1 is as usual as `<` for `<=`. Types are only guessed,
// so they change the weights and forbid nothing. An edit need not parse.
package templates

import (
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

// Edit is one template, filled in at one place.
type Edit struct {
	data.Patch
	Weight float64
	// Family names the kind of template, such as "operator".
	Family string
}

// families are called with each node of a line.
var families = []struct {
	name  string
	apply func(s *site, n int)
}{
	{"operator", changeOperator},
	{"constant", changeConstant},
	{"arithmetic", addArithmetic},
	{"variable", changeVariable},
	{"member", changeMember},
	{"expression", changeExpression},
	{"condition", changeCondition},
	{"drop", dropPart},
	{"swap", swapParts},
	{"argument", addArgument},
	{"guard", addGuard},
	{"keyword", changeKeyword},
	{"wrapper", addWrapper},
	{"string", changeString},
	{"regex", changeRegex},
	{"move", moveStatement},
	{"insert", insertStatement},
	{"copy", addCopy},
	{"chain", addReplacement},
}

// File is a source, with what the templates have worked out about it. It is not safe for concurrent use.
type File struct {
	tree
	hints         Hints
	variableTypes map[int]valueType
	style         style
}

// New prepares a source. The hints become ingredients of edits.
func New(source *slicer.Tree, hints Hints) *File {
	return &File{tree: tree{source}, hints: hints, variableTypes: map[int]valueType{}, style: styleOf(tree{source})}
}

// maxNodes bounds the work for a line of minified code.
const maxNodes = 200

// Line lists the edits of a line, in no order and with repeats. A line without code is an error.
func (f *File) Line(line int) ([]Edit, error) {
	s, err := f.siteOf(line)
	if err != nil {
		return nil, err
	}
	for _, family := range families {
		s.family = family.name
		for _, n := range s.nodes {
			family.apply(s, n)
		}
	}
	return s.edits, nil
}

func (f *File) siteOf(line int) (*site, error) {
	nodes, err := f.NodesOn(line)
	if err != nil {
		return nil, err
	}
	// A call or an operation that began on an earlier line belongs also to the line of its arguments or its operator.
	for _, n := range nodes {
		if f.is(n, "arguments", "operator") {
			nodes = append(nodes, f.parent(n))
		}
	}
	slices.Sort(nodes)
	nodes = slices.DeleteFunc(slices.Compact(nodes), func(n int) bool { return n == 0 || InType(f.Tree, n) })
	return &site{File: f, line: line, nodes: nodes[:min(len(nodes), maxNodes)], scopes: map[int]*ingredients{}}, nil
}
