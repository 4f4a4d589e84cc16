package slicer

import "github.com/tanto-repair/tanto/slicer/internal/syntax"

// Encode returns the tree in a form that [Language.Decode] reads many times faster than its source
// parses. The form is for caches: it leaves out the source, and may change between releases.
// It is empty for Vue, Svelte and HTML.
func (t *Tree) Encode() []byte { return t.syntax.Encode() }

// Decode returns the tree of a source, given what [Tree.Encode] made of it. If that is empty, it parses the source.
func (l Language) Decode(source, encoded []byte) (*Tree, error) {
	if len(encoded) == 0 {
		return l.Parse(source)
	}
	return l.newTree(syntax.Decode(source, encoded))
}
