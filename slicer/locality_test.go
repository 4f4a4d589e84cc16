package slicer

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// statements describes each statement that does not hold an offset, by its subtree and by its start
// in a source that lacks the byte there.
func statements(tree *Tree, lost int) (all []string) {
	described := labels(tree)
	for n, node := range tree.Nodes {
		if n == 0 || !tree.syntax.IsStatement(n) || node.Start <= lost && lost < node.Stop {
			continue
		}
		if lost >= 0 && node.Start > lost {
			node.Start--
		}
		all = append(all, fmt.Sprint(node.Start, described[n:node.End]))
	}
	return all
}

func TestLostBracketOrQuoteSpoilsNoOtherStatement(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	kept, total := 0, 0
	for _, c := range markedCases(t) {
		language, _ := LanguageOf(c.Name)
		whole := parseAs(t, language, string(c.Data))
		var marks []int
		for _, token := range whole.syntax.Tokens {
			if strings.IndexByte("{}()[]'", c.Data[token.Stop-1]) >= 0 {
				marks = append(marks, int(token.Stop-1))
			}
		}
		for range min(2, len(marks)) {
			lost := marks[random.IntN(len(marks))]
			broken := parseAs(t, language, string(c.Data[:lost])+string(c.Data[lost+1:]))
			checkSound(t, broken)
			found := statements(broken, -1)
			for _, statement := range statements(whole, lost) {
				if total++; slices.Contains(found, statement) {
					kept++
				}
			}
		}
	}
	// Some losses leave other valid code, or cannot be told from another mistake.
	if 100*kept < 98*total {
		t.Errorf("%d of %d other statements are unchanged, want 98%%", kept, total)
	}
}

func TestMissingBraceGoesWhereTheIndentationSays(t *testing.T) {
	for _, source := range []string{
		"function f() {\n  if (a) {\n    b();\n  «}»\n  c();\n}\nd();\n",
		"function f() {\n  if (a) «{»\n    b();\n    c();\n  }\n  d();\n}\ne();\n",
		"class A {\n  b() {\n    c();\n  «}»\n  d() {}\n}\n",
		"f(function () {\n  a();\n«});»\nb();\n",
		"function f() {\n  a();\n«}»\nfunction g() {\n  b();\n«}»\nc();\n",
	} {
		whole := strings.NewReplacer("«", "", "»", "").Replace(source)
		broken := parse(t, strings.NewReplacer("«}»", "", "«{»", "", "«});»", "").Replace(source))
		if got, want := outline(broken), outline(parse(t, whole)); got != want || len(broken.SyntaxErrors()) == 0 {
			t.Errorf("%s\ngot  %s\nwant %s, and an error", source, got, want)
		}
	}
}
