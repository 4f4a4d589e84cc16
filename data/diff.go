package data

import (
	"errors"
	"fmt"

	"github.com/tanto-repair/tanto/data/internal/edit"
	"github.com/tanto-repair/tanto/slicer"
)

// Change describes how a fixed source differs from a buggy one.
type Change struct {
	// Op is None unless one edit gives the fixed source.
	Op Op
	// Line is the first line of the buggy source to change, or the line next to
	// an insertion. It is 0 if the two sources have the same [Fingerprint].
	Line int
	// Old and New are the values, or for RepType the types, before and after.
	// A deleted node of several tokens is given by its type.
	Old, New string
	// Patch applies the edit to the buggy source.
	Patch Patch
}

// Diff compares two sources. One that neither parser accepts is an error.
func Diff(language slicer.Language, buggy, fixed []byte) (Change, error) {
	before, after, err := parsePair(language, buggy, fixed)
	if err != nil {
		return Change{}, err
	}
	found := edit.Diff(before, after, 0)
	change := Change{Op: Op(found.Op), Line: found.Line, New: found.Value}
	if change.Op != None {
		change.Patch = Patch(found.Patch)
	}
	switch change.Op {
	case RepVal:
		change.Old = before.Value(found.Node)
	case RepType:
		change.Old, change.New = before.Type(found.Node), found.Type
	case DelNode:
		if change.Old = before.SoleToken(found.Node); change.Old == "" {
			change.Old = before.Type(found.Node)
		}
	}
	return change, nil
}

func parsePair(language slicer.Language, buggy, fixed []byte) (before, after edit.Tree, err error) {
	if before, err = asProgram(edit.Parse(language, buggy)); err != nil {
		return before, after, fmt.Errorf("buggy source: %w", err)
	}
	if after, err = asProgram(before.Reparse(fixed)); err != nil {
		return before, after, fmt.Errorf("fixed source: %w", err)
	}
	return before, after, nil
}

// asProgram asks the second parser only where the first sees errors: the
// first rejects some valid code, and an early error can be the bug to fix.
func asProgram(tree edit.Tree, err error) (edit.Tree, error) {
	if err == nil && len(tree.SyntaxErrors()) > 0 {
		err = tree.Check()
	}
	return tree, err
}

// SourceLanguage is the language that the pair's Language names, or else that
// of its Path, or else JavaScript. A name that is not known is an error.
func (p Pair) SourceLanguage() (slicer.Language, error) {
	byPath, _ := slicer.LanguageOf(p.Path)
	if p.Language == "" {
		return byPath, nil
	}
	named, err := slicer.ParseLanguage(p.Language)
	if named == slicer.TypeScript && byPath == slicer.TSX {
		return slicer.TSX, nil // data sets often call both TypeScript
	}
	return named, err
}

// BuggyLine returns the pair's Line if it has one, and else the line of the change.
func (p Pair) BuggyLine() (int, error) {
	if p.Line > 0 {
		return p.Line, nil
	}
	language, err := p.SourceLanguage()
	if err != nil {
		return 0, err
	}
	change, err := Diff(language, []byte(p.Buggy), []byte(p.Fixed))
	if err == nil && change.Line == 0 {
		err = errors.New("the buggy and fixed sources have the same code")
	}
	return change.Line, err
}

// Digest is a hash of the code of a source; compare two with ==.
type Digest [32]byte

// Fingerprint is equal for two sources exactly when they have the same tokens,
// leaving aside comments, spacing, quote style and optional punctuation. It
// tolerates syntax errors, and fails only where [slicer.Parse] does.
func Fingerprint(language slicer.Language, source []byte) (Digest, error) {
	tree, err := edit.Parse(language, source)
	if err != nil {
		return Digest{}, err
	}
	return tree.Fingerprint(), nil
}
