package sift

import (
	"bytes"
	"slices"

	"github.com/tanto-repair/tanto/data/internal/edit"
	"github.com/tanto-repair/tanto/slicer"
)

// parse asks the second parser only where the first sees errors, as data.Diff does.
func parse(language slicer.Language, source []byte) (edit.Tree, error) {
	tree, err := edit.Parse(language, source)
	if err == nil && len(tree.SyntaxErrors()) > 0 {
		err = language.Check(source)
	}
	return tree, err
}

// judge gives the op and line that edit.Diff gives for the whole sources, but
// parses only the statements around the change where it can.
func judge(buggy edit.Tree, fixed []byte) (op edit.Op, line int, err error) {
	prefix, suffix := Common(buggy.Source, fixed)
	around := statementsAround(buggy, span{prefix, len(buggy.Source) - suffix})
	if len(buggy.SyntaxErrors()) == 0 && 2*(around.stop-around.start) < len(buggy.Source) {
		before, beforeErr := edit.Parse(buggy.Language, buggy.Source[around.start:around.stop])
		after, afterErr := edit.Parse(buggy.Language, fixed[around.start:around.stop+len(fixed)-len(buggy.Source)])
		if beforeErr == nil && afterErr == nil && len(before.SyntaxErrors())+len(after.SyntaxErrors()) == 0 {
			change := edit.Diff(before, after, 0)
			if change.Line > 0 {
				change.Line += bytes.Count(buggy.Source[:around.start], []byte("\n"))
			}
			return change.Op, change.Line, nil
		}
	}
	after, err := parse(buggy.Language, fixed)
	if err != nil {
		return edit.None, 0, err
	}
	change := edit.Diff(buggy, after, 0)
	return change.Op, change.Line, nil
}

// statementsAround is the smallest run of a block's statements that holds the
// changed bytes, and starts and ends with bytes that stay. So the code around
// it parses as it did.
func statementsAround(tree edit.Tree, changed span) span {
	around := span{0, len(tree.Source)}
	for n := 0; ; {
		children := tree.Children(n)
		after := slices.IndexFunc(children, func(c int) bool { return tree.Nodes[c].Stop > changed.stop })
		before := len(children) - 1
		for before >= 0 && tree.Nodes[children[before]].Start >= changed.start {
			before--
		}
		if n == 0 || tree.Nodes[n].Kind == "statement_block" && min(before, after) >= 0 {
			if before >= 0 {
				around.start = tree.Nodes[children[before]].Start
			}
			if after >= 0 {
				around.stop = tree.Nodes[children[after]].Stop
			}
		}
		holder := slices.IndexFunc(children, func(c int) bool {
			return tree.Nodes[c].Start <= changed.start && changed.stop <= tree.Nodes[c].Stop
		})
		if holder < 0 {
			return around
		}
		n = children[holder]
	}
}
