package slicer

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var scraps = append(strings.Fields("x 1 ; , { } ( ) [ ] / /* */ // ` ' : = => . < > ? ! else async static get return case"), "", "", "", " ", "\n", "x;", "\nf()\n")

// mutate replaces up to three tokens of a source by a scrap of code.
func mutate(random *rand.Rand, tree *Tree) []byte {
	tokens := tree.syntax.Tokens
	first := random.IntN(len(tokens))
	start, stop := tokens[first].Start, tokens[first].Start
	if count := random.IntN(4); count > 0 {
		stop = tokens[min(first+count, len(tokens))-1].Stop
	}
	return slices.Concat(tree.Source[:start], []byte(scraps[random.IntN(len(scraps))]), tree.Source[stop:])
}

func checkReparse(t testing.TB, old *Tree, source []byte) {
	t.Helper()
	want, wantErr := old.Language.Parse(source)
	got, err := old.Reparse(source)
	if (err == nil) != (wantErr == nil) {
		t.Fatalf("Reparse says %v and Parse %v of\n%s", err, wantErr, source)
	}
	if err == nil && !(slices.Equal(got.Nodes, want.Nodes) && slices.Equal(got.syntax.Tokens, want.syntax.Tokens) &&
		slices.Equal(got.SyntaxErrors(), want.SyntaxErrors())) {
		t.Fatalf("Reparse differs from Parse on\n%s\nafter\n%s", source, old.Source)
	}
}

func TestReparseGivesTheTreeOfParse(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, c := range markedCases(t) {
		language, _ := LanguageOf(c.Name)
		old, err := language.Parse(c.Data)
		if err != nil {
			t.Fatal(err)
		}
		checkReparse(t, old, slices.Clone(c.Data))
		for try := range 30 {
			// Most mutants are broken, and those are parsed afresh.
			if source := mutate(random, old); try == 0 || language.Check(source) == nil {
				checkReparse(t, old, source)
			}
		}
	}
}

func TestReparseSeesChangesThatReachFar(t *testing.T) {
	for _, marked := range []string{
		"a; «¦/*»b; c; d; /* */ e", "function f() { a; «¦} function g() {» b; c }", "a\n«;¦»(b)\nc", "a\n;(b)\n«c¦d»\ne\n;[f]",
		"if (a) b; «c¦else c»; d", "x = { a, «b¦b } + { c», d }", "class A { a\n«b¦get»\nc() {} d }", "«a¦#!a»\nb", "a; b «¦//» ; c; d\ne",
		"{ «a;¦a» }", "{ «a;¦» }", "x = {«¦a»}", "switch (a) { case 1: b; «case 2:¦» c; default: }", "«a¦»", "«¦a»",
	} {
		before, rest, _ := strings.Cut(marked, "«")
		inside, after, _ := strings.Cut(rest, "»")
		old, changed, _ := strings.Cut(inside, "¦")
		checkReparse(t, parse(t, before+old+after), []byte(before+changed+after))
	}
}
