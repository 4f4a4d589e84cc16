package templates

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/slicer"
)

func editsOf(t *testing.T, language slicer.Language, source, output string, line int) []Edit {
	t.Helper()
	tree, err := language.Parse([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	edits, err := New(tree, ReadHints(output)).Line(line)
	if err != nil {
		t.Fatal(err)
	}
	return edits
}

func TestEachFamilyGivesItsFixes(t *testing.T) {
	const output = "Expected: \"a; b\"\nReceived: \"a, b\"\nAssertionError: expected 12 to equal 365\n"
	for _, tc := range []struct{ family, buggy, fixed string }{
		{"operator", "return a <= b;", "return a < b;"},
		{"operator", "return (a + b) * a - b;", "return (a + b) * a / b;"},
		{"operator", "return a + 1 < b + 1;", "return a - 1 < b - 1;"},
		{"operator", "a = b;", "a += b;"},
		{"operator", "if (a = b) return;", "if (a === b) return;"},
		{"operator", "if (a) b++;\n  else b--;", "if (a) b--;\n  else b++;"},
		{"constant", "return a * 12;", "return a * 365;"},
		{"constant", "return a - 1;", "return a - 2;"},
		{"constant", "return a & 0xfe;", "return a & 0xff;"},
		{"constant", "return null;", "return [];"},
		{"arithmetic", "return list[list.length];", "return list[list.length - 1];"},
		{"arithmetic", "return a * b;", "return a * (b + 1);"},
		{"variable", "return list[a];", "return list[b];"},
		{"variable", "return a > b ? a : 0;", "return b > a ? b : 0;"},
		{"variable", "return { a };", "return { a: b };"},
		{"member", "return a.fitler(b);", "return a.filter(b);"},
		{"member", "return a.indexof(b);", "return a.indexOf(b);"},
		{"member", "return Math.min(a, b);", "return Math.max(a, b);"},
		{"member", "return a.low + b.low * a.high;", "return a.high + b.low * a.high;"},
		{"expression", "return a - 1;", "return list[a] - 1;"},
		{"condition", "if (a) return;", "if (!a) return;"},
		{"condition", "if (a > 9) return;", "if (a > 9 && b > 9) return;"},
		{"condition", "if (!a) return;", "if (a === undefined) return;"},
		{"condition", "if (a.isOpen) return a.isNew;", "if (a.isOpen || a.isNew) return a.isNew;"},
		{"condition", "if (a) return;", "if (a && !Array.isArray(a)) return;"},
		{"drop", "return a + b + 1;", "return a;"},
		{"drop", "return (a + 1) * b;", "return a * b;"},
		{"drop", "return list.sort().join();", "return list.join();"},
		{"drop", "if (a) {\n    b++;\n    b--;\n  }", "b++;\n  b--;"},
		{"drop", "a++;\n  b++;", "b++;"},
		{"swap", "return a - b;", "return b - a;"},
		{"swap", "return a + b / 2;", "return (a + b) / 2;"},
		{"swap", "return list.slice(b, a);", "return list.slice(a, b);"},
		{"argument", "return list.sort();", "return list.sort((a, b) => a - b);"},
		{"guard", "return a.name;", "return a?.name;"},
		{"guard", "if (b && a.trim() === b) return;", "if (b && typeof a === 'string' && a.trim() === b) return;"},
		{"guard", "return a[b] + 1;", "return (a[b] || 0) + 1;"},
		{"keyword", "return a.load().size;", "return (await a.load()).size;"},
		{"keyword", "return Math.max(list);", "return Math.max(...list);"},
		{"keyword", "a.trim();", "a = a.trim();"},
		{"keyword", "for (a in list) break;", "for (a of list) break;"},
		{"wrapper", "return (a + b) / 2;", "return Math.floor((a + b) / 2);"},
		{"string", "return list.join(', ');", "return list.join('; ');"},
		{"string", `return list.join("");`, `return list.join(" ");`},
		{"regex", `return /^\d*$/.test(a);`, `return /^\d+$/.test(a);`},
		{"regex", `return a.replace(/[a-z]/, b);`, `return a.replace(/[a-z]/g, b);`},
		{"chain", "return a.replace(b, '');", "return a.replace(b, '').replace(/,/g, ';');"},
		{"move", "a++;\n  b = a;", "b = a;\n  a++;"},
		{"move", "a++;\n  while (b) {\n    b--;\n  }", "while (b) {\n    b--;\n    a++;\n  }"},
		{"insert", "return list[0];", "if (list.length === 0) return null;\n  return list[0];"},
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			around := func(body string) string {
				return strings.ReplaceAll("async function f(a, b, list) {\n  "+body+"\n}\n", "\n", newline)
			}
			source := around(tc.buggy)
			gives := func(e Edit) bool { return e.Family == tc.family && string(e.Apply([]byte(source))) == around(tc.fixed) }
			if !slices.ContainsFunc(editsOf(t, slicer.JavaScript, source, output, 2), gives) {
				t.Errorf("with %q, no %s edit turns %q into %q", newline, tc.family, tc.buggy, tc.fixed)
			}
		}
	}
}

func TestAStringIsCorrectedFromTheOutputOfEachRunner(t *testing.T) {
	const source, fixed = "const units = { hour: 'l\\' heure', day: 'le jour' };\n", "const units = { hour: 'l\\'heure', day: 'le jour' };\n"
	for _, output := range []string{
		"Expected: \x1b[32m\"à l'heure\"\x1b[39m\nReceived: \"à l' heure\"\n",
		"Expected value to be:\n  \"à l'heure\"\nReceived:\n  \"à l' heure\"\n",
		"      + expected - actual\r\n\r\n      -à l' heure\r\n      +à l'heure\r\n",
	} {
		weights := map[string]float64{}
		for _, e := range editsOf(t, slicer.JavaScript, source, output, 1) {
			weights[string(e.Apply([]byte(source)))] += e.Weight
		}
		for other, weight := range weights {
			if weight > weights[fixed] {
				t.Fatalf("after %q, %q outweighs the fix", output, other)
			}
		}
	}
}

func TestAVariableOfTheSameTypeWeighsMore(t *testing.T) {
	const source = "function f(name: string, width: number, height: number) {\n  return [name.trim(), height, width * width];\n}\n"
	weights := map[string]float64{}
	for _, e := range editsOf(t, slicer.TypeScript, source, "", 2) {
		if e.Start == strings.LastIndex(source, "width") && e.Family == "variable" {
			weights[e.Text] += e.Weight
		}
	}
	if weights["height"] < 5*weights["name"] || weights["name"] == 0 {
		t.Errorf("the weights are %v", weights)
	}
}

// The sources of the page have most of the syntax, and cutting them short adds syntax errors.
func TestEditsOfRealCodeStayInsideTheSource(t *testing.T) {
	paths, _ := filepath.Glob("../server/page/d*.js")
	if len(paths) == 0 {
		t.Fatal("there are no sources")
	}
	for _, path := range paths {
		whole, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, source := range [][]byte{whole, whole[:len(whole)/2]} {
			tree, err := slicer.Parse(source)
			if err != nil {
				t.Fatal(err)
			}
			file := New(tree, Hints{})
			for line := 1; line <= tree.Line(len(source)-1); line++ {
				edits, _ := file.Line(line)
				for _, e := range edits {
					if e.Start < 0 || e.Start > e.End || e.End > len(source) || !(e.Weight > 0) {
						t.Fatalf("%s:%d has the edit %+v", path, line, e)
					}
				}
			}
		}
	}
}

func TestAListGetsTheCaseThatTheFailingTestNames(t *testing.T) {
	failing := Test{Title: "knows track", Code: "assert(isVoid('track'))"}
	failing.File = "assert(isVoid('br'));\n" + failing.Code
	for buggy, fixed := range map[string]string{
		"const tags = ['br', 'hr'];":            "const tags = ['br', 'hr', 'track'];",
		"const tags = { br: 1 };":               "const tags = { br: 1, track: 1 };",
		"const isVoid = (tag) => tag === 'br';": "const isVoid = (tag) => tag === 'br' || tag === 'track';",
		"tags.add('br');":                       "tags.add('br');\ntags.add('track');",
	} {
		tree, err := slicer.Parse([]byte(buggy + "\n"))
		if err != nil {
			t.Fatal(err)
		}
		edits, err := New(tree, ReadHints("", failing)).Line(1)
		if err != nil || !slices.ContainsFunc(edits, func(e Edit) bool { return e.Family == "copy" && string(e.Apply(tree.Source)) == fixed+"\n" }) {
			t.Errorf("no copy turns %q into %q: %v", buggy, fixed, err)
		}
	}
}

func TestANewReplacementFollowsItsChainsLayoutAndConstants(t *testing.T) {
	const source = "const SLASH = /\\//g;\nconst encode = (text) => text\n  .replace(/#/g, '%23');\n"
	want := strings.Replace(source, "'%23')", "'%23')\n  .replace(SLASH, '%2F')", 1)
	edits := editsOf(t, slicer.JavaScript, source, "Expected: \"a%2Fb\"\nReceived: \"a/b\"\n", 3)
	if !slices.ContainsFunc(edits, func(e Edit) bool { return string(e.Apply([]byte(source))) == want }) {
		t.Errorf("no edit gives\n%s", want)
	}
}
