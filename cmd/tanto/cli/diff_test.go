package cli

import "testing"

func TestDiffNamesTheEdit(t *testing.T) {
	buggy := writeFile(t, "buggy.js", "// pick\nf(a < b);\n")
	for fixed, want := range map[string][2]string{
		"f(a <= b)":   {`{"op":"REP_VAL","line":2,"old":"<","new":"<=","patch":{"start":12,"end":13,"text":"<="}}`, "REP_VAL on line 2: < becomes <="},
		"f(a < b, 1)": {`{"op":"ADD_NODE","line":2,"new":"1","patch":{"start":15,"end":15,"text":", 1"}}`, "ADD_NODE on line 2: add 1"},
		"f()":         {`{"op":"DEL_NODE","line":2,"old":"binary_expression@argument","patch":{"start":10,"end":15,"text":""}}`, "DEL_NODE on line 2: remove binary_expression@argument"},
		"f(b < a)":    {`{"op":"NONE","line":2}`, "NONE: the change, from line 2, is more than one node"},
		"f(a<b)":      {`{"op":"NONE","line":0}`, "NONE: the two files have the same code"},
	} {
		path := writeFile(t, "fixed.js", fixed)
		got := [2]string{succeed(t, "diff", buggy, path, "--json"), succeed(t, "diff", buggy, path)}
		if got[0] != want[0]+"\n" || got[1] != want[1]+"\n" {
			t.Errorf("%s: got %q, want %q", fixed, got, want)
		}
	}
}

func TestDiffRefusesBadInput(t *testing.T) {
	good := writeFile(t, "good.js", "f();\n")
	refuse(t, 2, "2 arg", "diff", good)
	refuse(t, 1, "missing.js", "diff", good, "missing.js")
	refuse(t, 1, "buggy source: source is binary", "diff", writeFile(t, "a.png", "\x89PNG\x00"), good)
	refuse(t, 1, "fixed source: syntax error on line 2", "diff", good, writeFile(t, "cut.js", "f();\nif ("))
}

func TestDiffTakesTheLanguageFromTheNameOrTheFlag(t *testing.T) {
	const old, changed, want = "f(<string>a)", "f(<number>a)", "REP_VAL on line 1: string becomes number\n"
	if got := succeed(t, "diff", writeFile(t, "a.ts", old), writeFile(t, "b.ts", changed)); got != want {
		t.Errorf("by name: got %q", got)
	}
	buggy, fixed := writeFile(t, "a.js", old), writeFile(t, "b.js", changed)
	if got := succeed(t, "diff", buggy, fixed, "--language", "typescript"); got != want {
		t.Errorf("by flag: got %q", got)
	}
	refuse(t, 1, "syntax error", "diff", buggy, fixed)
	refuse(t, 2, "unknown language", "diff", buggy, fixed, "--language", "cobol")
}
