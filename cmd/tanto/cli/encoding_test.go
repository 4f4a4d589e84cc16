package cli

import (
	"strings"
	"testing"
)

func TestNoPatchHoldsAReplacementCharacter(t *testing.T) {
	const template = "const total = 1;\nif (a === 'caf# noir') log('caf# noir', totl);\nif (b === 'caf# noire') log('caf# noir');\n"
	for _, letter := range []string{"\xe9", "\uFFFD"} { // Latin-1, and what an editor or JSON makes of it
		source := strings.ReplaceAll(template, "#", letter)
		file := writeFile(t, "a.js", source)
		for _, line := range []string{"2", "3"} {
			for _, format := range []string{"json", "sarif"} {
				got := succeed(t, "fix", file, "--line", line, "--top", "50", "--format", format)
				if strings.Contains(got, `\ufffd`) || strings.Contains(got, "\uFFFD") || !strings.Contains(got, `"text"`) {
					t.Errorf("line %s with %q gives %s", line, letter, got)
				}
			}
		}
		best := patchesOf(t, succeed(t, "fix", file, "--line", "2", "--json"))[0]
		if got := string(best.Apply([]byte(source))); got != strings.Replace(source, "totl", "total", 1) {
			t.Errorf("the best patch gives %q", got)
		}
	}
	if got := succeed(t, "fix", writeFile(t, "a.js", strings.ReplaceAll(template, "#", "é")), "--line", "3", "--top", "50", "--json"); !strings.Contains(got, "é") {
		t.Errorf("no patch of a source in UTF-8 has its letter: %s", got)
	}
}

func TestDiffPrintsNoJSONPatchThatIsNotUTF8(t *testing.T) {
	got := tanto("diff", writeFile(t, "a.js", "f('cafe')"), writeFile(t, "b.js", "f('caf\xe9')"), "--json")
	if got.stdout != `{"op":"REP_VAL","line":1}`+"\n" || !strings.Contains(got.stderr, "not UTF-8") {
		t.Errorf("got %+v", got)
	}
}
