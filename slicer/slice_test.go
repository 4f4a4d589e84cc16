package slicer

import (
	"fmt"
	"math/rand"
	"slices"
	"strings"
	"sync"
	"testing"
)

// checkSlice asserts what holds for every slice and window of a line.
func checkSlice(t *testing.T, tree *Tree, line int, slice *Slice) (text string) {
	t.Helper()
	onLine, _ := tree.NodesOn(line)
	for _, n := range onLine {
		if !slice.Has(n) {
			t.Errorf("line %d: its %s is missing from\n%s", line, tree.Nodes[n].Kind, tree.Source)
		}
	}
	for _, n := range slice.Nodes[1:] {
		if !slice.Has(tree.Nodes[n].Parent) {
			t.Errorf("line %d: a %s lacks its parent in\n%s", line, tree.Nodes[n].Kind, tree.Source)
		}
	}
	text, lines := slice.Print()
	if len(lines) != strings.Count(text, "\n") || !slices.IsSorted(lines) {
		t.Errorf("line %d: lines %v do not number\n%s", line, lines, text)
	}
	return text
}

func TestEveryLineOfEveryCaseGivesAProgram(t *testing.T) {
	for _, c := range markedCases(t) {
		language, _ := LanguageOf(c.Name)
		tree := parseAs(t, language, string(c.Data))
		for line := 1; line <= tree.Line(len(c.Data)); line++ {
			if slice, err := tree.Slice(line); err == nil {
				if text := checkSlice(t, tree, line, slice); language.Check([]byte(text)) != nil && tree.Check() == nil {
					t.Errorf("%s, line %d: %v in\n%s", c.Name, line, language.Check([]byte(text)), text)
				}
			}
		}
	}
}

func TestDamagedSourcesKeepTheInvariants(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	for _, c := range markedCases(t) {
		for range 3 {
			at, from := random.Intn(len(c.Data)-8), random.Intn(len(c.Data)-8)
			source := slices.Concat(c.Data[:at], c.Data[from:from+random.Intn(8)], c.Data[at+random.Intn(8):])
			tree := parse(t, string(source))
			for n, node := range tree.Nodes[1:] {
				if parent := tree.Nodes[node.Parent]; node.End <= n+1 || node.End > parent.End || node.Start > node.Stop ||
					node.Start < parent.Start || node.Stop > parent.Stop {
					t.Fatalf("%+v is not inside %+v in\n%s", node, parent, source)
				}
			}
			for line := 1; line <= tree.Line(len(source)); line++ {
				if slice, err := tree.Slice(line); err == nil {
					checkSlice(t, tree, line, slice)
				}
			}
		}
	}
}

// Each source is sliced from its last line.
func TestPrintKeepsTheMeaning(t *testing.T) {
	for _, tc := range []struct{ name, source, want string }{
		{"statements do not fuse", "let a = b\nf()\n;[a] = a\ng(a)", "let a = b;\n[a] = a\ng(a)\n"},
		{"statements on one line", "let a = 1, b\nb = 2; if (c) a++; else b++\ng(a)", "let a = 1\nif (c) a++;\ng(a)\n"},
		{"a dropped body", "if (c)\n  b++\nelse a++\ng(a)", "if (c) {}\nelse a++\ng(a)\n"},
		{"else keeps its if", "if (c) if (d) a++; else b++; else a--\ng(a)", "if (c) if (d) a++; else {} else a--\ng(a)\n"},
		{"declarators", "var b = 1,\n  a = 2,\n  c = 3;\ng(a)", "  var a = 2;\ng(a)\n"},
		{"specifiers", "import b, { c, a, d } from 'm'\ng(a)", "import { a, } from 'm'\ng(a)\n"},
		{"comments go", "let /* c\n*/ a = 1 // d\ng(a/**/)", "let\na = 1\ng(a )\n"},
		{"a template's lines stay", "let a = `b\r\n\r\n${c}`\r\ng(a)", "let a = `b\n\n${c}`\ng(a)\n"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			tree := parse(t, tc.source)
			line := tree.Line(len(tc.source))
			if got := checkSlice(t, tree, line, sliceAt(t, tree, line)); got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

func TestWindow(t *testing.T) {
	for _, statements := range []int{10, 400} {
		tree := parse(t, "function f() {\n"+strings.Repeat("g(a, b);\n", statements)+"h(c, d, e, i, j, k, l, m) }")
		want := min(windowNodes, len(tree.Nodes))
		for _, line := range []int{1, statements / 2, statements + 2} {
			window, err := tree.Window(line)
			if err != nil {
				t.Fatal(err)
			}
			if got := len(window.Nodes); got > want || got < want-3 {
				t.Errorf("line %d of %d: %d nodes, want %d", line, statements, got, want)
			}
			if err := Check([]byte(checkSlice(t, tree, line, window))); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestUnionMapsNodesPastAnEdit(t *testing.T) {
	const source = "import a from 'a';\nf(%s);\nfunction b() { return a; }\nfunction c() {}\n"
	buggy, fixed := parse(t, fmt.Sprintf(source, "")), parse(t, fmt.Sprintf(source, "b"))
	union := sliceAt(t, buggy, 2).Union(sliceAt(t, fixed, 2))
	if got, want := checkSlice(t, buggy, 2, union), "import a from 'a';\nf();\nfunction b() { return a; }\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestConcurrentSlicesAgree(t *testing.T) {
	for _, c := range markedCases(t) {
		source := string(c.Data)
		line := marked(source, "criterion")[0]
		language, _ := LanguageOf(c.Name)
		want, shared := sliceAt(t, parseAs(t, language, source), line).Nodes, parseAs(t, language, source)
		var group sync.WaitGroup
		for range 3 {
			group.Go(func() {
				if got, err := shared.Slice(line); err != nil || !slices.Equal(got.Nodes, want) {
					t.Errorf("%s: slices differ: %v", c.Name, err)
				}
			})
		}
		group.Wait()
	}
}

// Past the limits on exact analysis, a slice grows; it must not lose what it needs.
func TestLimitsKeepDependences(t *testing.T) {
	const count = 300
	repeat := func(format string) string {
		var out strings.Builder
		for i := range count {
			out.WriteString(strings.ReplaceAll(format, "#", fmt.Sprint(i)))
		}
		return out.String()
	}
	for name, source := range map[string]string{
		"aliases": "let x;\n" + repeat("if (c#) x = {\nn: 1, // keep\n};\n") + "const y = x.n;\nuse(y); // criterion",
		"effects": "function set() {\n" + repeat("v# = 1;\n") + "last = 1; // keep\n}\nset(); // keep\nuse(last); // criterion",
		"inputs":  repeat("v# = 1; // keep\n") + "function sum() { return [" + repeat("v#,") + "]; }\nuse(sum()); // criterion",
		"budget":  "const o = {};\n" + repeat("o[k#] = o.a# + o.b# + o.c#; // keep\n") + "use(o.z); // criterion",
	} {
		t.Run(name, func(t *testing.T) { checkMarkers(t, JavaScript, source) })
	}
}

func TestSeveralLines(t *testing.T) {
	tree := parse(t, "const a = 1;\nconst b = 2;\nconst c = 3;\nif (a) {\n\n  f(b);\n}\ng(c);\n")
	for _, tc := range []struct {
		name        string
		lines, want []int
	}{
		{"in any order, repeated", []int{8, 2, 8}, []int{2, 3, 8}},
		{"a blank line and a brace do not bring the file", []int{5, 6, 7}, []int{1, 2, 4, 6, 7}},
	} {
		slice, err := tree.Slice(tc.lines...)
		if err != nil {
			t.Fatal(err)
		}
		if _, got := slice.Print(); !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %v, want %v", tc.name, got, tc.want)
		}
	}
	for _, lines := range [][]int{nil, {5}, {1, 9}} {
		if _, err := tree.Slice(lines...); err == nil {
			t.Errorf("lines %v are accepted", lines)
		}
	}
}
