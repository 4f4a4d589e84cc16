package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
)

func TestRefusedFixesAreCountedByReason(t *testing.T) {
	var out strings.Builder
	countRefused([]data.Pair{
		{Buggy: "let a = 0; a++;", Fixed: "const a = 0; a++;"},
		{Buggy: "let a = 0; a++;", Fixed: "const a = 0; a++;", Filter: "hunks"},
		{Buggy: "const a = 0; a++;", Fixed: "let a = 0; a++;"},
		{Buggy: "let a = 0;", Fixed: "const a = 0;"},
		{Buggy: "f(1);", Fixed: "f(2);"},
	}, false, &out)
	const want = "Of 4 true fixes, 1 repair a defect, 1 are neutral, 0 assume a name from another file, and 1 (25.0%) are refused:\n" +
		"     1  the patch assigns to a constant or an import\n"
	if out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}

func TestTheCompilerFindsTheHarmThatTheChecksRemove(t *testing.T) {
	if exec.Command("node", "-e", "require.resolve('typescript'), require.resolve('@types/node/index.d.ts')").Run() != nil {
		t.Skip("needs node, typescript and @types/node")
	}
	const source = "export function sum(a) {\n  let total = 0;\n  for (let i = 0; i <= a.length; i++) total += a[i];\n  return total;\n}\n"
	pairs := []data.Pair{{Buggy: source, Fixed: strings.Replace(source, "<=", "<", 1)}}
	for _, raw := range []bool{false, true} {
		var out strings.Builder
		if err := judgeOffered(engine.BuiltIn, pairs, engine.Search{Raw: raw}, true, &out); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(out.String(), "because it is a constant") != raw || strings.Contains(out.String(), " 0.0%  add a scope") == raw {
			t.Errorf("raw is %v:\n%s", raw, &out)
		}
	}
}
