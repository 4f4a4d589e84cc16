package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

const (
	sliceBuggy = "const width = 4;\nconst height = 3;\n\n// The area.\nconst area = width * width;\n"
	sliceFixed = "const width = 4;\nconst height = 3;\nconst area = height * height;\n"
)

func TestSliceOutput(t *testing.T) {
	buggy := writeFile(t, "buggy.js", sliceBuggy)
	fixed := writeFile(t, "fixed.js", strings.Replace(sliceBuggy, "* width", "* height", 1))
	moved := writeFile(t, "moved.js", sliceFixed)
	const single = `"lines":[1,5],"source":"const width = 4;\nconst area = width * width;\n"`
	const whole = "1  const width = 4;\n2  const height = 3;\n5  const area = width * width;\n"
	for _, tc := range []struct {
		name  string
		flags []string
		want  string
	}{
		{"for people", nil, "1  const width = 4;\n5  const area = width * width;\n"},
		{"dual without a fixed file", []string{"--json"}, "{" + single + "}\n"},
		{"union without a fixed file", []string{"--json", "--context", "dual-union"}, "{" + single + "}\n"},
		{"single", []string{"--json", "--context", "single"}, "{" + single + "}\n"},
		{"file", []string{"--context", "file"}, whole},
		{"function", []string{"--context", "function"}, "5  const area = width * width;\n"},
		{"class", []string{"--context", "class"}, whole},
		{"line", []string{"--context", "line"}, "5  const area = width * width;\n"},
		{"a repeated flag", []string{"--line", "2"}, whole},
		{"a range over lines without code", []string{"--line", "5,2-4"}, whole},
		{"forward", []string{"--forward"}, "5  const area = width * width;\n"},
		{"forward from two lines", []string{"--forward", "--line", "1", "--json"}, "{" + single + "}\n"},
		{"a project without imports", []string{"--json", "--project", filepath.Dir(buggy)}, "{" + single + `,"files":[]}` + "\n"},
		{"union", []string{"--context", "dual-union", "--fixed", fixed}, whole},
		{"dual", []string{"--json", "--fixed", moved, "--fixed-line", "3"},
			"{" + single + `,"fixed":{"lines":[2,3],"source":"const height = 3;\nconst area = height * height;\n"}}` + "\n"},
		{"dual for people", []string{"--fixed", moved, "--fixed-line", "1"},
			buggy + ":\n1  const width = 4;\n5  const area = width * width;\n\n" + moved + ":\n1  const width = 4;\n"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := succeed(t, append([]string{"slice", buggy, "--line", "5"}, tc.flags...)...); got != tc.want {
				t.Errorf("got\n%s\nwant\n%s", got, tc.want)
			}
		})
	}
}

func TestSliceWarnsOfSyntaxErrors(t *testing.T) {
	got := tanto("slice", writeFile(t, "a.js", "let a = 1;\nlet b = ;\nf(a);\n"), "--line", "3")
	if got.status != 0 || got.stdout != "1  let a = 1;\n3  f(a);\n" || !strings.Contains(got.stderr, "a.js: cannot parse line 2") {
		t.Errorf("got %+v", got)
	}
}

func TestSliceRefusesBadInput(t *testing.T) {
	file := writeFile(t, "a.js", sliceBuggy)
	refuse(t, 1, "gone.js: no such file", "slice", filepath.Join(t.TempDir(), "gone.js"), "--line", "1")
	refuse(t, 1, "is a directory", "slice", t.TempDir(), "--line", "1")
	refuse(t, 1, "b.js: source is binary", "slice", writeFile(t, "b.js", "\x7fELF\x02\x00\x00"), "--line", "1")
	refuse(t, 1, "the source is empty", "slice", writeFile(t, "c.js", ""), "--line", "1")
	refuse(t, 1, "a.js: line 6 is out of range", "slice", file, "--line", "6")
	refuse(t, 1, "a.js: line 0 is out of range", "slice", file, "--line", "0")
	refuse(t, 1, "a.js: line 4 has no code", "slice", file, "--line", "4")
	refuse(t, 1, "d.js: line 5 is out of range", "slice", file, "--line", "5", "--fixed", writeFile(t, "d.js", sliceFixed))
	refuse(t, 1, "line 9999999999 is out of range", "slice", file, "--line", "1-9999999999")
	refuse(t, 1, "has no code", "slice", file, "--line", "3-4")
	refuse(t, 1, "is not inside the project", "slice", file, "--line", "1", "--project", t.TempDir())
	refuse(t, 1, "--project: ", "slice", file, "--line", "1", "--project", file)
	refuse(t, 2, "rising ranges", "slice", file, "--line", "5-1")
	refuse(t, 2, "rising ranges", "slice", file, "--line", "1,")
	refuse(t, 2, "several lines need", "slice", file, "--line", "1-2", "--context", "line")
	refuse(t, 2, "--forward needs", "slice", file, "--line", "1", "--context", "file", "--forward")
	refuse(t, 2, "cannot go with --forward", "slice", file, "--line", "1", "--project", ".", "--forward")
	refuse(t, 2, "--line is required", "slice", file)
	refuse(t, 2, `unknown context "all"`, "slice", file, "--line", "1", "--context", "all")
	refuse(t, 2, "--fixed needs", "slice", file, "--line", "1", "--context", "file", "--fixed", file)
	refuse(t, 2, "--fixed-line needs", "slice", file, "--line", "1", "--fixed-line", "1")
}

func TestSliceStaysInsideTheProject(t *testing.T) {
	outer := t.TempDir()
	project := filepath.Join(outer, "my app")
	err := os.CopyFS(outer, fstest.MapFS{
		"private.js":     {Data: []byte("export const b = 'outside', c = 'outside';\n")},
		"my app/a.js":    {Data: []byte("export const a = 1;\nexport const other = 2;\n")},
		"my app/main.js": {Data: []byte("import { a } from './a';\nimport { b } from '../private';\nimport { c } from './link';\nf(a, b, c);\n")},
	})
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("../private.js", filepath.Join(project, "link.js")); err != nil {
		t.Fatal(err)
	}
	args := []string{"slice", filepath.Join(project, "main.js"), "--line", "4", "--project", project}
	got := tanto(append(args, "--json")...)
	if got.status != 0 || !strings.HasSuffix(got.stdout, `"files":[{"path":"a.js","lines":[1],"source":"export const a = 1;\n"}]}`+"\n") ||
		!strings.Contains(got.stderr, `main.js: cannot follow "../private": it is outside the project`) ||
		!strings.Contains(got.stderr, `main.js: cannot follow "./link"`) {
		t.Errorf("got %+v", got)
	}
	if got := tanto(args...); !strings.HasSuffix(got.stdout, "4  f(a, b, c);\n\na.js:\n1  export const a = 1;\n") {
		t.Errorf("got %+v", got)
	}
}
