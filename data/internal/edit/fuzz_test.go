package edit

import (
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/slicer"
)

func addSeeds(f *testing.F, add func(language uint8, source string)) {
	add(uint8(slicer.TSX), "const a = <B<T> c='d' {...e}>f {g as T}</B>")
	for _, medley := range medleys(f) {
		for paragraph := range strings.SplitSeq(string(medley.Source), "\n\n") {
			add(uint8(medley.Language), paragraph)
		}
	}
}

// FuzzDiff checks that an edit which Diff names gives the fixed source's code.
func FuzzDiff(f *testing.F) {
	addSeeds(f, func(language uint8, source string) { f.Add(language, source, uint(len(source)/2), uint8(1), "x") })
	f.Fuzz(func(t *testing.T, language uint8, source string, at uint, cut uint8, text string) {
		start := int(at % uint(len(source)+1))
		buggy, err := Parse(slicer.Language(language%3), []byte(source))
		if err != nil {
			return
		}
		fixed, err := Parse(buggy.Language, Patch{start, min(start+int(cut), len(source)), text}.Apply(buggy.Source))
		if err != nil {
			return
		}
		change := Diff(buggy, fixed, 0)
		if (change.Line == 0) != (buggy.Fingerprint() == fixed.Fingerprint()) {
			t.Errorf("%q to %q is on line %d", source, fixed.Source, change.Line)
		}
		if change.Op != None && parseAs(t, buggy.Language, string(change.Patch.Apply(buggy.Source))).Fingerprint() != fixed.Fingerprint() {
			t.Errorf("%+v does not turn %q into %q", change, source, fixed.Source)
		}
	})
}

// FuzzApply checks that every edit of any source is refused, or gives a patch inside it.
func FuzzApply(f *testing.F) {
	addSeeds(f, func(language uint8, source string) { f.Add(language, source, "x") })
	f.Fuzz(func(t *testing.T, language uint8, source, value string) {
		if tree, err := Parse(slicer.Language(language%3), []byte(source)); err == nil && len(tree.Nodes) < 2000 {
			checkPatchesStayInside(t, tree, func() string { return value })
		}
	})
}
