package data

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/slicer"
)

func newSite(t *testing.T, source string, line int, context Context) *Site {
	t.Helper()
	site, err := NewSite(slicer.JavaScript, []byte(source), line, context)
	must(t, err)
	return site
}

func sameCode(t *testing.T, a, b []byte) bool {
	t.Helper()
	first, err := Fingerprint(slicer.JavaScript, a)
	must(t, err)
	second, err := Fingerprint(slicer.JavaScript, b)
	must(t, err)
	return first == second
}

// wantRepair follows the true edit from the graph back to the fixed source.
func wantRepair(t *testing.T, site *Site, buggy, fixed string) (Edit, string) {
	t.Helper()
	label, inGraph, err := site.Label([]byte(fixed))
	must(t, err)
	if !inGraph || !site.Allows(label.Node, label.Op) || !site.OnLine(label) {
		t.Fatalf("%+v: in graph %v, allowed %v, on line %v", label, inGraph, site.Allows(label.Node, label.Op), site.OnLine(label))
	}
	graph := *site.Graph
	graph.Edit = label
	must(t, checkLabel(&graph))
	patch, err := site.Patch(label)
	must(t, err)
	patched := patch.Apply([]byte(buggy))
	if !sameCode(t, patched, []byte(fixed)) {
		t.Errorf("patched to %q, want %q", patched, fixed)
	}
	return label, string(patched)
}

// The cases are model-labelled.
func TestEditCases(t *testing.T) {
	cases, err := os.ReadFile("testdata/edits.jsonl")
	must(t, err)
	for line := range strings.Lines(string(cases)) {
		var tc struct{ ID, Buggy, Fixed, Op string }
		must(t, json.Unmarshal([]byte(line), &tc))
		t.Run(tc.ID, func(t *testing.T) {
			change, err := Diff(slicer.JavaScript, []byte(tc.Buggy), []byte(tc.Fixed))
			must(t, err)
			if change.Op.String() != tc.Op {
				t.Fatalf("op = %v, want %s", change.Op, tc.Op)
			}
			if change.Op == None {
				return
			}
			for _, context := range []Context{Single, File} {
				label, patched := wantRepair(t, newSite(t, tc.Buggy, change.Line, context), tc.Buggy, tc.Fixed)
				if label.Op != change.Op || patched != tc.Fixed && !strings.Contains(tc.ID, "comment-change") {
					t.Errorf("%v gave %q, want %q", label.Op, patched, tc.Fixed)
				}
			}
		})
	}
}

func TestGraphHasSixEdgeTypes(t *testing.T) {
	g := newSite(t, "let a = 1;\nf(a);\n", 2, File).Graph
	wantTypes := []string{
		"program", "let_declaration@statement", "variable_declarator@declarator", "identifier@name", "number@value",
		"expression_statement@statement", "call_expression@expression", "identifier@callee", "arguments@arguments",
		"identifier@argument", "value", "value", "value",
	}
	if !slices.Equal(g.Types, wantTypes) || !slices.Equal(g.Values, []string{"a", "1", "f"}) {
		t.Fatalf("types %q, values %q", g.Types, g.Values)
	}
	got := map[uint8][][2]int32{}
	for _, edge := range g.Edges {
		if edge.Type%2 == 0 {
			got[edge.Type] = append(got[edge.Type], [2]int32{edge.Source, edge.Target})
		}
		if !slices.Contains(g.Edges, Edge{edge.Target, edge.Source, edge.Type ^ 1}) {
			t.Errorf("edge %v has no reverse", edge)
		}
	}
	want := map[uint8][][2]int32{
		ChildEdge: {{0, 1}, {1, 2}, {2, 3}, {2, 4}, {0, 5}, {5, 6}, {6, 7}, {6, 8}, {8, 9}},
		nextEdge:  {{3, 4}, {4, 7}, {7, 9}},
		valueEdge: {{3, 10}, {4, 11}, {7, 12}, {9, 10}, {9, 3}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("edges %v, want %v", got, want)
	}
}

func TestGraphIgnoresHowTheFileIsSaved(t *testing.T) {
	const source = "const a = 'é';\nif (a) {\n  f(a, `x\ny`);\n}\n"
	saved := "\uFEFF" + strings.NewReplacer("\n", "\r\n", "  ", "\t", "'", `"`, ";", " // c").Replace(source)
	if want, got := newSite(t, source, 3, Dual).Graph, newSite(t, saved, 3, Dual).Graph; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestInsertionAfterAStatementThatTheSliceDrops(t *testing.T) {
	const buggy = "function f() {\n  one();\n  let unused;\n  two();\n}\n"
	fixed := strings.Replace(buggy, "  two", "  debugger;\n  two", 1)
	if _, patched := wantRepair(t, newSite(t, buggy, 4, Single), buggy, fixed); patched != fixed {
		t.Errorf("patched to %q", patched)
	}
}

func TestLabelOutsideTheGraphKeepsItsOp(t *testing.T) {
	site := newSite(t, "let a = 1;\nf(2);\n", 2, Single)
	for fixed, want := range map[string]Edit{
		"let a = 3;\nf(2);\n": {Op: RepVal, Node: -1, Sibling: -1, Value: "3"},
		"let a = 3;\nf(4);\n": {Node: -1, Sibling: -1},
	} {
		if got, inGraph, err := site.Label([]byte(fixed)); got != want || inGraph || err != nil {
			t.Errorf("%q: got %+v, %v, %v", fixed, got, inGraph, err)
		}
	}
}

func TestPatchRefusesBadEdits(t *testing.T) {
	site := newSite(t, "let a = 1;\nlet b = a;\n", 2, File)
	const b = 7
	for cause, e := range map[string]Edit{
		"changes nothing":       {Op: RepVal, Node: b, Value: "b"},
		"already been declared": {Op: RepVal, Node: b, Value: "a"},
		"cannot replace":        {Op: RepVal, Node: b, Value: "1"},
		"does not apply":        {Op: DelNode, Node: b},
		"cannot become":         {Op: RepType, Node: 1, Type: "return_statement@statement"},
		"not a child":           {Op: AddNode, Node: 1, Sibling: b, Type: "variable_declarator@declarator", Value: "c"},
		"no room":               {Op: AddNode, Node: 1, Sibling: 2, Type: "identifier@argument", Value: "c"},
		"tree nodes":            {Op: RepVal, Node: len(site.Graph.Types) - 1, Value: "c"},
	} {
		_, err := site.Patch(e)
		wantError(t, err, cause)
	}
	if site.OnLine(Edit{Op: RepVal, Node: 3}) || !site.OnLine(Edit{Op: RepVal, Node: b}) {
		t.Error("only b is on line 2")
	}
}

func TestPatchToleratesAnErrorElsewhere(t *testing.T) {
	const buggy = "let a = 1;\nlet b = 2;\nlet c, c;\n"
	site := newSite(t, buggy, 2, File)
	wantRepair(t, site, buggy, strings.Replace(buggy, "2", "3", 1))
	_, err := site.Patch(Edit{Op: RepVal, Node: 7, Value: "a"})
	wantError(t, err, `"a" has already been declared`)
}

func TestNewSiteNamesBadInput(t *testing.T) {
	for cause, tc := range map[string]struct {
		source  string
		line    int
		context Context
	}{
		"out of range":       {"f();\n", 2, Dual},
		"no code":            {"// f\nf();\n", 1, File},
		"binary":             {"f\x00", 1, Dual},
		"choose dual, dual-": {"f();\n", 1, "double"},
	} {
		_, err := NewSite(slicer.JavaScript, []byte(tc.source), tc.line, tc.context)
		wantError(t, err, cause)
	}
}

func TestBuggyLine(t *testing.T) {
	for want, pair := range map[int]Pair{
		7: {Buggy: "a", Fixed: "b", Line: 7},
		2: {Buggy: "// one\na", Fixed: "// two\nb"},
		3: {Buggy: "a;\n\nb", Fixed: "a;\n\nc.d()"},
	} {
		if got, err := pair.BuggyLine(); got != want || err != nil {
			t.Errorf("%+v: line %d, %v; want %d", pair, got, err, want)
		}
	}
	_, err := Pair{Buggy: "a", Fixed: "a;"}.BuggyLine()
	wantError(t, err, "same code")
}
