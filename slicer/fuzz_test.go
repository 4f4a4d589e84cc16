package slicer

import (
	"slices"
	"testing"
)

// FuzzSlice checks that any source gives a slice, and a valid one if the source is.
func FuzzSlice(f *testing.F) {
	for _, c := range markedCases(f) {
		language, _ := LanguageOf(c.Name)
		f.Add(uint8(language), c.Data, marked(string(c.Data), "criterion")[0])
	}
	f.Fuzz(func(t *testing.T, number uint8, source []byte, line int) {
		language := Language(number % 3)
		tree, err := language.Parse(source)
		if err != nil {
			return
		}
		slice, err := tree.Slice(line)
		if err != nil {
			return
		}
		text := checkSlice(t, tree, line, slice)
		if err := language.Check([]byte(text)); err != nil && len(tree.SyntaxErrors()) == 0 && tree.Check() == nil {
			t.Errorf("%v in\n%s\nfrom\n%s", err, text, source)
		}
	})
}

// FuzzTree checks that any source gives a sound tree, and the same one by way of another version.
func FuzzTree(f *testing.F) {
	for _, c := range markedCases(f) {
		language, _ := LanguageOf(c.Name)
		f.Add(uint8(language), c.Data, uint(len(c.Data)/2), "x")
	}
	for _, source := range []string{"\uFEFF}", "a\n\uFEFFb c\n\uFEFF  }", "f(", "`${", "'\\", "<a>", "/*"} {
		f.Add(uint8(JavaScript), []byte(source), uint(0), "")
	}
	f.Fuzz(func(t *testing.T, language uint8, source []byte, at uint, inserted string) {
		tree, err := Language(language % 3).Parse(source)
		if err != nil {
			return
		}
		checkSound(t, tree)
		if changed := slices.Insert(slices.Clone(source), int(at%uint(len(source)+1)), []byte(inserted)...); tree.Check() == nil && tree.Language.Check(changed) == nil {
			checkReparse(t, tree, changed)
		}
	})
}

// checkSound fails unless nodes nest, tokens follow each other inside their owners, and names resolve.
func checkSound(t *testing.T, tree *Tree) {
	t.Helper()
	for n := 1; n < len(tree.Nodes); n++ {
		node := tree.Nodes[n]
		if parent := tree.Nodes[node.Parent]; node.Parent >= n || node.End <= n || node.End > parent.End ||
			node.Start > node.Stop || node.Start < parent.Start || node.Stop > parent.Stop {
			t.Fatalf("%+v is not inside %+v in %q", node, parent, tree.Source)
		}
		if declaration := tree.Declaration(n); declaration >= 0 && tree.Nodes[declaration].Value != node.Value {
			t.Fatalf("%+v is declared by %+v in %q", node, tree.Nodes[declaration], tree.Source)
		}
	}
	stop := 0
	for _, token := range tree.syntax.Tokens {
		if owner := tree.Nodes[token.Owner]; int(token.Start) < max(stop, owner.Start) || int(token.Stop) > owner.Stop {
			t.Fatalf("%+v is out of place in %q", token, tree.Source)
		}
		stop = int(token.Stop)
	}
}
