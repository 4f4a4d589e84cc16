package lines

import (
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/slicer"
)

func read(t *testing.T, language slicer.Language, text string) *Code {
	t.Helper()
	code, err := Read(language, text)
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func TestWords(t *testing.T) {
	for _, c := range []struct {
		language slicer.Language
		text     string
		want     []string
	}{
		{slicer.JavaScript, "\uFEFF/* a\n*/\tf(a,\t'b c' /* d */); // e\r\ng()", []string{"f", "(", "a", ",", " 'b c'", " )", ";"}},
		{slicer.JavaScript, "f(`a\r\n  b ${c}\r\n`)", []string{"b", " ${", "c", "}"}},
		{slicer.Java, "class A {\n  List<List<B>> c = d >>> \"e\\n\"; // f\n}", []string{"List", "<", "List", "<", "B", ">", ">", " c", " =", " d", " >>>", ` "e\n"`, ";"}},
	} {
		if got := read(t, c.language, c.text).Words(2); !slices.Equal(got, c.want) {
			t.Errorf("%q has %q, want %q", c.text, got, c.want)
		}
	}
}

func TestAChangeIsFoundAndRewritten(t *testing.T) {
	for _, c := range [][2]string{
		{"  f(a,   b); // c\r\n", "  f(x.y,   b); // c\r\n"},
		{"f(a /* c */, 'é');\n", "f(a /* c */, 'è');\n"},
		{"f('ä');\n", "f('Ĥ');\n"},
		{"  f(a);\n", ""},
		{"f(a)\n", "f(a).g()\n"},
		{"\tf(a);\n", "\treturn f(a);\n"},
	} {
		around := func(line string) string { return "f(0);\n" + line + "f(b);\n" }
		buggy := read(t, slicer.JavaScript, around(c[0]))
		line, words := Change(buggy, read(t, slicer.JavaScript, around(c[1])), 0)
		patch, err := buggy.Rewrite(line, strings.Join(words, ""))
		if got := string(patch.Apply([]byte(around(c[0])))); line != 2 || err != nil || got != around(c[1]) {
			t.Errorf("%q: line %d becomes %q: %v", c, line, got, err)
		}
	}
}

func TestOtherChangesAreRefused(t *testing.T) {
	buggy := read(t, slicer.JavaScript, "f(a, /* c */ b);\ng(b);\n")
	for _, fixed := range []string{"f(a,b); g(b); // d", "f(c, b);\ng(c);\n", "f(a, b);\nh(\nb, c);\n", ""} {
		if line, _ := Change(buggy, read(t, slicer.JavaScript, fixed), 0); line != 0 {
			t.Errorf("%q changes line %d alone", fixed, line)
		}
	}
	for _, text := range []string{"f(a);", "f(a, \xff);", "f(a, b);\nh();"} {
		if patch, err := buggy.Rewrite(1, text); err == nil {
			t.Errorf("%q gives %+v", text, patch)
		}
	}
}
