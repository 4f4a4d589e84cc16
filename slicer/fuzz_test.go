package slicer

import "testing"

// FuzzSlice checks that any source gives a slice, and a valid one if the source is.
func FuzzSlice(f *testing.F) {
	for _, c := range markedCases(f) {
		f.Add(c.Data, marked(string(c.Data), "criterion")[0])
	}
	f.Fuzz(func(t *testing.T, source []byte, line int) {
		tree, err := Parse(source)
		if err != nil {
			return
		}
		slice, err := tree.Slice(line)
		if err != nil {
			return
		}
		text := checkSlice(t, tree, line, slice)
		if err := Check([]byte(text)); err != nil && len(tree.SyntaxErrors()) == 0 && Check(source) == nil {
			t.Errorf("%v in\n%s\nfrom\n%s", err, text, source)
		}
	})
}
