package templates

import (
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/trace"
	"github.com/tanto-repair/tanto/slicer"
)

// tracedSources gives line 2 each condition in each form, as if the variable a had been seen with one value.
func tracedSources(t *testing.T, source string, value trace.Value) (sources []string) {
	t.Helper()
	tree, err := slicer.Parse([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	for _, spot := range New(tree, Hints{}).Spots(2) {
		if value.Expression = slices.Index(spot.Subjects().Expressions, "a"); value.Expression < 0 {
			t.Fatalf("in %q, the subjects are %q", source, spot.Subjects().Expressions)
		}
		point, _ := spot.Conditions([]trace.Value{value})
		for _, form := range spot.Forms() {
			for condition := range point.Expressions {
				for _, holds := range []bool{true, false} {
					sources = append(sources, string(spot.Patch(form, condition, holds).Apply([]byte(source))))
				}
			}
		}
	}
	return sources
}

func TestAValueGivesTheConditionsThatSuitIt(t *testing.T) {
	for _, tc := range []struct {
		value        trace.Value
		buggy, fixed string
	}{
		{trace.Value{Type: "null"}, "if (b) b();", "if (b && a !== null) b();"},
		{trace.Value{Type: "NaN"}, "if (b > 1) b();", "if (b > 1 || Number.isNaN(a)) b();"},
		{trace.Value{Type: "array"}, "if (b || b.c) b();", "if ((b || b.c) && a.length > 0) b();"},
		{trace.Value{Type: "object", Text: "Date"}, "if (b) b();", "if (b && !(a instanceof Date)) b();"},
		{trace.Value{Type: "boolean", Key: "isOpen"}, "b(a);", "if (a.isOpen) b(a);"},
		{trace.Value{Type: "number"}, "b(a);", "if (a < 0) return;\n  b(a);"},
		{trace.Value{Type: "string", Text: "td"}, "if (a === 'th') b();", "if (a === 'th' || a === 'td') b();"},
	} {
		around := func(body string) string { return "function f(a, b) {\n  " + body + "\n}\n" }
		if !slices.Contains(tracedSources(t, around(tc.buggy), tc.value), around(tc.fixed)) {
			t.Errorf("the value %+v does not turn %q into %q", tc.value, tc.buggy, tc.fixed)
		}
	}
}

func TestATracedConditionNeitherNamesTheInputNorHasSideEffects(t *testing.T) {
	const source = "function f(a, b) {\n  if (b) return a;\n  if (b.pop()) return;\n}\n"
	sources := tracedSources(t, source, trace.Value{Type: "string", Text: "hello"})
	for _, patched := range sources {
		if strings.Contains(patched, "hello") || strings.Count(patched, "pop") > 1 {
			t.Errorf("a patch gives\n%s", patched)
		}
	}
	if len(sources) == 0 {
		t.Error("there are no patches")
	}
}
