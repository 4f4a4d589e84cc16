package main

import (
	"path"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/tanto-repair/tanto/data"
)

func TestWritePairs(t *testing.T) {
	for _, tc := range []struct{ name, archive, want, wantError string }{
		{
			name:    "changed line",
			archive: "A header.\n-- wrong-operator/a.jsx --\nf();\n\n-a > b;\n+a < b;\n",
			want:    `{"id":"wrong-operator/a.jsx","buggy":"f();\n\na > b;\n","fixed":"f();\n\na < b;\n","line":3,"language":"javascript","kind":"wrong-operator"}` + "\n",
		},
		{
			name:    "inserted line",
			archive: "-- missing-statement/b.tsx --\nf();\n+g();\nh();\n",
			want:    `{"id":"missing-statement/b.tsx","buggy":"f();\nh();\n","fixed":"f();\ng();\nh();\n","line":2,"language":"tsx","kind":"missing-statement"}` + "\n",
		},
		{name: "no change", archive: "-- typo/c.js --\nf();\n", wantError: "no line starts"},
		{name: "no kind", archive: "-- d.js --\n-f();\n", wantError: "want a name"},
		{name: "unknown extension", archive: "-- typo/e.py --\n-f()\n", wantError: "want a name"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var got strings.Builder
			err := writePairs(&got, []byte(tc.archive))
			if (err != nil) != (tc.wantError != "") || err != nil && !strings.Contains(err.Error(), tc.wantError) {
				t.Fatalf("got error %v, want %q", err, tc.wantError)
			}
			if got.String() != tc.want {
				t.Errorf("got %s\nwant %s", &got, tc.want)
			}
		})
	}
}

// Scores compare syntax trees, so a case must differ from its fix, and from every other case, as a tree.
func TestCasesAreValidAndDistinct(t *testing.T) {
	names := map[string]bool{}
	trees := map[data.Digest]string{}
	for set, archive := range sets {
		files := txtar.Parse(archive).Files
		if len(files) == 0 {
			t.Errorf("the %s set is empty", set)
		}
		for _, file := range files {
			s, err := readSlip(file)
			if err != nil {
				t.Fatal(err)
			}
			if names[path.Base(s.ID)] {
				t.Errorf("%s: another case has this file name", s.ID)
			}
			names[path.Base(s.ID)] = true
			language, err := s.SourceLanguage()
			if err != nil {
				t.Fatal(err)
			}
			if err := language.Check([]byte(s.Fixed)); err != nil {
				t.Errorf("%s, fixed: %v", s.ID, err)
			}
			for side, source := range map[string]string{s.ID + ", buggy": s.Buggy, s.ID + ", fixed": s.Fixed} {
				if tree, err := language.Parse([]byte(source)); err != nil || len(tree.SyntaxErrors()) > 0 {
					t.Errorf("%s: does not parse (%v)", side, err)
				}
				digest, err := data.Fingerprint(language, []byte(source))
				if err != nil {
					t.Errorf("%s: %v", side, err)
				} else if other, seen := trees[digest]; seen {
					t.Errorf("%s: same tree as %s", side, other)
				}
				trees[digest] = side
			}
		}
	}
}
