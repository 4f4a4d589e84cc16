package slicer

import (
	"slices"
	"testing"

	"golang.org/x/tools/txtar"
)

func TestForward(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/forward.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range archive.Files {
		t.Run(c.Name, func(t *testing.T) {
			language, _ := LanguageOf(c.Name)
			tree, err := language.Parse(c.Data)
			if err != nil {
				t.Fatal(err)
			}
			source := string(c.Data)
			slice, err := tree.Forward(marked(source, "criterion")...)
			if err != nil {
				t.Fatal(err)
			}
			text, lines := slice.Print()
			for marker, want := range map[string]bool{"criterion": true, "keep": true, "drop": false} {
				for _, line := range marked(source, marker) {
					if slices.Contains(lines, line) != want {
						t.Errorf("line %d is marked %s, but the slice is\n%s", line, marker, text)
					}
				}
			}
			if err := language.Check([]byte(text)); err != nil {
				t.Errorf("%v in\n%s", err, text)
			}
		})
	}
}
