package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/engine"
)

// patchedVersions asks the built-in model, and checks that the scores descend.
func patchedVersions(t *testing.T, name, source, line string, flags ...string) (versions []string) {
	t.Helper()
	patches := patchesOf(t, succeed(t, append([]string{"fix", writeFile(t, name, source), "--line", line, "--json"}, flags...)...))
	for i, patch := range patches {
		if i > 0 && patch.Score > patches[i-1].Score {
			t.Errorf("%q: the scores of %+v do not descend", source, patches)
		}
		versions = append(versions, string(patch.Apply([]byte(source))))
	}
	return versions
}

func TestALoopThatOverrunsGetsItsBoundFixedFirst(t *testing.T) {
	for name, source := range map[string]string{
		"a.js":      "\nfor (let i = 0; i <= a.length; i++) sum += a[i];\n",
		"b.js":      "function total(prices) { let sum = 0;\n  for (let i = 0; i <= prices.length; i++) {\n    sum += prices[i];\n  }\n  return sum;\n}\n",
		"empty.js":  "const a = [1, 2];\nfor (let i = 0; i <= a.length; i++) {}\n",
		"member.ts": "class Grid { rows: string[] = []; draw(): void {\n  for (var k = 0, n = this.rows.length; k <= n; k += 1) console.log(this.rows[k].trim());\n} }\n",
		"while.js":  "function find(list, x) { let at = 0;\n  while (at <= list.length) {\n    if (list[at++] === x || list[at].id === x) return at;\n  }\n}\n",
	} {
		for _, top := range []string{"1", "5"} {
			if got := patchedVersions(t, name, source, "2", "--top", top); len(got) == 0 || got[0] != strings.Replace(source, "<=", "<", 1) {
				t.Errorf("%s, top %s: got %q", name, top, got)
			}
		}
	}
}

func TestNoOfferedPatchBreaksAScope(t *testing.T) {
	const source = "function describe(items) {\n  if (items.length) {\n    var label = 'some';\n  }\n  return label;\n}\n"
	got := patchedVersions(t, "a.js", source, "3", "--top", "30")
	losesDeclaration := func(version string) bool {
		return strings.Contains(version, "label") && !strings.Contains(version, "var label")
	}
	if len(got) != 30 || slices.ContainsFunc(got, losesDeclaration) {
		t.Errorf("got %d patches: %q", len(got), got)
	}
}

func TestRemovingAStatementKeepsItsNeighboursApart(t *testing.T) {
	got := patchedVersions(t, "a.js", "seen.push(0)\ndebugger;\n[1, 2].forEach(f)\n", "2")
	if !slices.Contains(got, "seen.push(0)\n;[1, 2].forEach(f)\n") {
		t.Errorf("got %q", got)
	}
}

func TestASyntaxErrorIsNamedAndRepairedFirst(t *testing.T) {
	for source, want := range map[string]string{
		"function f(a) {\n  return g(a, 1;\n}\n": "function f(a) {\n  return g(a, 1);\n}\n",
		"f();\n}\n":                              "f();\n",
	} {
		printed := succeed(t, "fix", writeFile(t, "a.js", source), "--line", "2", "--json")
		answer := decodeLines[struct {
			Patches []engine.Patch
			Warning string
		}](t, printed)[0]
		if !strings.HasPrefix(answer.Warning, "syntax error on line 2") || string(answer.Patches[0].Apply([]byte(source))) != want {
			t.Errorf("%q: got %s", source, printed)
		}
	}
}

func TestPythonIsRefused(t *testing.T) {
	path := writeFile(t, "a.py", "def add(a, b):\n    total = a - b\n    return total\n")
	refuse(t, 1, "does not look like JavaScript", "fix", path, "--line", "2")
	refuse(t, 1, "does not look like JavaScript", "fix", path)
}
