package slicer

import "github.com/tanto-repair/tanto/slicer/internal/review"

// Verdict is what a patch does to a source.
type Verdict struct {
	// Harm says why the patch must not be offered, or is nil.
	Harm error
	// Repairs is set if the patch removes a defect, other than by deleting code.
	Repairs bool
	// Neutral is set if the patched program surely behaves as before.
	Neutral bool
	// AssumesName is set if the patch uses a name that only some other file can define.
	AssumesName bool
}

// Review compares the tree with that of a patched version, by the rules of docs/patches.md.
// It does not ask whether that version parses: see Check. Java has no rules.
func (t *Tree) Review(patched *Tree) Verdict {
	if t.Language == Java {
		return Verdict{}
	}
	return Verdict(t.defects().Judge(patched.defects()))
}

// HasDefect reports whether a line has a defect that a patch could repair in the sense of Review.
func (t *Tree) HasDefect(line int) bool { return t.Language != Java && t.defects().HasDefectOn(line) }

// IsGlobal reports whether the language, browsers or Node.js define a value of that name, or else a type if isType is set.
// It leaves out the members of window that code nearly always means as variables of its own, such as name and event.
func IsGlobal(name string, isType bool) bool { return review.IsGlobal(name, isType) }
