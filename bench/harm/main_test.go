package main

import (
	"io"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/slicer"
)

func TestRefusedFixesAreCountedByReason(t *testing.T) {
	got := countRefused([]data.Pair{
		{Buggy: "let a = 0; a++;", Fixed: "const a = 0; a++;"},
		{Buggy: "let a = 0; a++;", Fixed: "const a = 0; a++;", Filter: "hunks"},
		{Buggy: "const a = 0; a++;", Fixed: "let a = 0; a++;"},
		{Buggy: "let a = 0;", Fixed: "const a = 0;"},
		{Buggy: "f(1);", Fixed: "f(2);"},
	}, io.Discard)
	want := reviewedFixes{Fixes: 4, Repairs: 1, Neutral: 1, Refused: 1, Reasons: map[string]int{"the patch assigns to a constant or an import": 1}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

const sum = "export function sum(a) {\n  let total = 0;\n  for (let i = 0; i <= a.length; i++) total += a[i];\n  return total;\n}\n"

func needTypeScript(t *testing.T) {
	if exec.Command("node", "-e", "require.resolve('typescript'), require.resolve('@types/node/index.d.ts')").Run() != nil {
		t.Skip("needs node, typescript and @types/node")
	}
}

func TestTheCompilerFindsEachKindOfHarm(t *testing.T) {
	needTypeScript(t)
	var patches []engine.Patch
	for _, change := range [][2]string{{"<=", "<"}, {"let i", "const i"}, {"a[i]", "b[i]"}, {"return total", "return total()"}} {
		start := strings.Index(sum, change[0])
		patches = append(patches, engine.Patch{Patch: data.Patch{Start: start, End: start + len(change[0]), Text: change[1]}})
	}
	var listing strings.Builder
	got, err := countHarm([]offer{newOffer(data.Pair{Buggy: sum}, slicer.JavaScript, patches)}, &listing)
	if want := (harm{Lines: 1, Patches: 4, ScopeOrSyntax: 2, Type: 1}); err != nil || got != want || !strings.Contains(listing.String(), "because it is a constant") {
		t.Errorf("got %+v, %v, want %+v\n%s", got, err, want, &listing)
	}
}

func TestOfferedPatchesAddNoScopeError(t *testing.T) {
	needTypeScript(t)
	var listing strings.Builder
	got, err := measureHarm(engine.BuiltIn, []data.Pair{{Buggy: sum, Fixed: strings.Replace(sum, "<=", "<", 1)}}, engine.Search{}, &listing)
	if err != nil || got.Patches != 5 || got.ScopeOrSyntax != 0 {
		t.Errorf("got %+v, %v\n%s", got, err, &listing)
	}
}

func TestTheCompilerFindsTheHarmThatTheChecksRemove(t *testing.T) {
	needTypeScript(t)
	// Most of the names that could replace low are constants.
	const source = "export function span(a) {\n  const first = a[0], last = a[1], step = a[2];\n  let low = 0, high = 0;\n  low = first;\n  low = last;\n  return [low, high, step];\n}\n"
	pairs := []data.Pair{{Buggy: source, Fixed: strings.Replace(source, "low = last", "high = last", 1)}}
	for _, raw := range []bool{false, true} {
		var listing strings.Builder
		got, err := measureHarm(engine.BuiltIn, pairs, engine.Search{Top: 20, Raw: raw}, &listing)
		if err != nil || got.Patches != 20 || (got.ScopeOrSyntax > 0) != raw || strings.Contains(listing.String(), "because it is a constant") != raw {
			t.Errorf("raw is %v: got %+v, %v\n%s", raw, got, err, &listing)
		}
	}
}
