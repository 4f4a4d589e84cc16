package slicer_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/slicer"
)

const manyScopes = `import a, { b as c } from 'm';
var d = function a(b, e = d) { var c; { let b = c; function f() {} } return [a, b, f, { e }]; };
for (let e of d) switch (e) { case a: const f = b => b + e; }
try { g(c); } catch (c) { class b { [a](a) { return b + c + a; } } }
`

func TestRebindingsAreThoseOfTheRenamedSource(t *testing.T) {
	for language, source := range map[slicer.Language]string{
		slicer.JavaScript: manyScopes,
		slicer.TypeScript: manyScopes + "type g<e> = e; namespace f { export const b: g<a> = a; }\n",
	} {
		tree, err := language.Parse([]byte(source))
		if err != nil {
			t.Fatal(err)
		}
		for n, node := range tree.Nodes {
			if !strings.HasSuffix(node.Kind, "identifier") {
				continue
			}
			for name := range strings.SplitSeq("abcdefg", "") {
				text := source[:node.Start] + name + source[node.Stop:]
				renamed, err := tree.Reparse([]byte(text))
				if err != nil {
					t.Fatal(err)
				}
				want := map[int]int{}
				for leaf := range tree.Nodes {
					if renamed.Declaration(leaf) != tree.Declaration(leaf) {
						want[leaf] = renamed.Declaration(leaf)
					}
				}
				if got := tree.Rebindings(n, name); !reflect.DeepEqual(got, want) {
					t.Fatalf("node %d has the rebindings %v, want %v, in\n%s", n, got, want, text)
				}
			}
		}
	}
}

func TestDefinitions(t *testing.T) {
	// The want is the lines of the definitions of the last x.
	for _, c := range []struct{ name, source, want string }{
		{"an assignment hides the one before it", "let x = 1;\nx = 2;\nf(x);", "[2]"},
		{"a guarded assignment hides nothing", "let x = 1;\nif (c) x = 2;\nf(x);", "[1 2]"},
		{"a loop carries a value back", "let x = 0;\nwhile (c)\nx++;", "[1 3]"},
		{"a parameter", "function f(x) {\nreturn x;\n}", "[1]"},
		{"a call may assign", "let x = 1;\nfunction g() { x = 2; }\ng();\nf(x);", "[1 2]"},
		{"a write to a property is none", "const x = {};\nx.a = 1;\nf(x);", "[1]"},
		{"a plain assignment reads nothing", "let x = 1;\nx = 2;", "[]"},
		{"a global", "f(x);", "[]"},
	} {
		tree, err := slicer.Parse([]byte(c.source))
		if err != nil {
			t.Fatal(err)
		}
		last := slices.IndexFunc(tree.Nodes, func(n slicer.Node) bool { return n.Value == "x" && n.Start == strings.LastIndex(c.source, "x") })
		var lines []int
		for _, leaf := range tree.Definitions(last) {
			lines = append(lines, tree.Line(tree.Nodes[leaf].Start))
		}
		if got := fmt.Sprint(lines); got != c.want {
			t.Errorf("%s: the definitions are on lines %s, want %s", c.name, got, c.want)
		}
	}
}

func TestVisibleHasTheDeclarationOfEachUse(t *testing.T) {
	tree, err := slicer.Parse([]byte(manyScopes))
	if err != nil {
		t.Fatal(err)
	}
	for n, node := range tree.Nodes {
		if !slices.Contains(tree.Uses(n), n) {
			continue
		}
		visible, found := tree.Visible(n), -1
		if i := slices.IndexFunc(visible, func(declaration int) bool { return tree.Nodes[declaration].Value == node.Value }); i >= 0 {
			found = visible[i]
		}
		if !tree.NamesVariable(n) || found != tree.Declaration(n) {
			t.Errorf("%s at byte %d sees the declaration %d, want %d", node.Value, node.Start, found, tree.Declaration(n))
		}
	}
}
