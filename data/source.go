package data

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/tanto-repair/tanto/data/internal/edit"
	"github.com/tanto-repair/tanto/slicer"
)

// Source is a whole parsed file that can be edited. Its methods number nodes as
// its Tree does, and are safe for concurrent use.
type Source struct {
	Tree *slicer.Tree
	// Exports has, for each relative import whose file is known, the names that the file exports. It may be nil.
	// Set it before the source is first used.
	Exports map[string][]string

	syntaxError func() error
	imported    imported
}

// ParseSource parses text, syntax errors and all, and keeps it without copying it.
func ParseSource(language slicer.Language, text []byte) (*Source, error) {
	return newSource(language.Parse(text))
}

func newSource(tree *slicer.Tree, err error) (*Source, error) {
	if err != nil {
		return nil, err
	}
	return &Source{Tree: tree, syntaxError: sync.OnceValue(tree.Check)}, nil
}

func (s *Source) editable() edit.Tree { return edit.Tree{Tree: s.Tree} }

// Reparse parses another version of the file, cheaply where the two differ little.
func (s *Source) Reparse(text []byte) (*Source, error) {
	other, err := newSource(s.Tree.Reparse(text))
	if err == nil {
		other.Exports = s.Exports
	}
	return other, err
}

// Type joins the kind of node n with its field in the parent.
func (s *Source) Type(n int) string { return s.editable().Type(n) }

// Value is the token that a RepVal of node n would replace, or empty.
func (s *Source) Value(n int) string { return s.editable().Value(n) }

// Fingerprint is the source's [Fingerprint].
func (s *Source) Fingerprint() Digest { return s.editable().Fingerprint() }

// CandidateEdits lists the edits that change a line or insert next to it, without their
// values. A line out of range or without code is an error.
func (s *Source) CandidateEdits(line int) ([]Edit, error) {
	found, err := s.editable().CandidateEdits(line)
	edits := make([]Edit, len(found))
	for i, move := range found {
		edits[i] = exportEdit(move)
	}
	return edits, err
}

// Accepts reports whether one of the CandidateEdits can take the value that it was given.
func (s *Source) Accepts(e Edit) bool { return s.editable().Accepts(e.internal()) }

// EditTo returns the edit that gives the other version, as one of the CandidateEdits with its
// value, and its line. Among equal edits it takes one on the given line. The op is None if no one edit does.
func (s *Source) EditTo(other *Source, line int) (Edit, int) {
	change := edit.Diff(s.editable(), other.editable(), line)
	e := exportEdit(change.Edit.WithoutValue())
	if e.Value = change.Value; s.editable().Touches(change.Edit, line) {
		return e, line
	}
	return e, change.Line
}

// Apply makes an edit. It fails if the edit does not apply or changes nothing.
// The result may still be invalid: see CheckPatched.
func (s *Source) Apply(e Edit) (Patch, *Source, error) {
	patch, err := s.editable().Patch(e.internal())
	if err != nil {
		return Patch{}, nil, err
	}
	patched, err := s.Reparse(patch.Apply(s.Tree.Source))
	return Patch(patch), patched, err
}

// CheckPatched returns nil if a patched version passes [slicer.Tree.Check]. Where the source
// itself does not, a version passes if it leaves the first error as it was and adds
// none that its tree shows. In Vue, Svelte and HTML, only the <script> blocks may differ.
func (s *Source) CheckPatched(patched *Source) error {
	if !bytes.Equal(s.Tree.Markup(), patched.Tree.Markup()) {
		return errors.New("the patch reaches outside its <script> block")
	}
	err := patched.syntaxError()
	if err == nil || s.syntaxError() != nil && withoutLine(err) == withoutLine(s.syntaxError()) &&
		len(patched.Tree.SyntaxErrors()) <= len(s.Tree.SyntaxErrors()) {
		return nil
	}
	return fmt.Errorf("the patched source does not parse: %w", err)
}

// withoutLine drops the position from a syntax error, since a patch can move it.
func withoutLine(err error) string {
	_, cause, _ := strings.Cut(err.Error(), ": ")
	return cause
}
