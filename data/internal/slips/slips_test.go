package slips

import (
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/slicer"
)

type example struct {
	kind, slipped string
	tree          *slicer.Tree
}

func readExamples(t testing.TB) (examples []example) {
	text, err := os.ReadFile("testdata/examples.txt")
	if err != nil {
		t.Fatal(err)
	}
	change := regexp.MustCompile("(?s)«(.*?)¦(.*?)»")
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		kind, code, _ := strings.Cut(strings.ReplaceAll(line, `\n`, "\n"), ": ")
		tree, err := slicer.TSX.Parse([]byte(change.ReplaceAllString(code, "$1")))
		if err != nil || len(tree.SyntaxErrors()) > 0 {
			t.Fatalf("the example of %s does not parse", kind)
		}
		examples = append(examples, example{kind, change.ReplaceAllString(code, "$2"), tree})
	}
	return examples
}

func TestEachKindMakesItsExample(t *testing.T) {
	for _, e := range readExamples(t) {
		in, random := newInjector(e.tree), rand.New(rand.NewPCG(1, 2))
		var made []string
		for _, s := range in.sites {
			for i := 0; i < 200 && patterns[s.pattern].rule.kind == e.kind; i++ {
				if slip, ok := in.slipAt(s, random); ok {
					made = append(made, apply(in.source, slip))
				}
			}
		}
		if slices.Sort(made); !slices.Contains(made, e.slipped) {
			t.Errorf("%s makes %q, but not %q", e.kind, slices.Compact(made), e.slipped)
		}
	}
}

func TestEachKindHasAWeightAndAnExample(t *testing.T) {
	examples := readExamples(t)
	for _, kind := range kinds() {
		if weights[kind].draw <= 0 {
			t.Errorf("%s has no weight, and is never drawn", kind)
		}
		if !slices.ContainsFunc(examples, func(e example) bool { return e.kind == kind }) {
			t.Errorf("%s has no example", kind)
		}
	}
	if len(weights) != len(kinds()) {
		t.Errorf("%d weights for %d kinds", len(weights), len(kinds()))
	}
}

func TestDrawsDependOnlyOnTheGenerator(t *testing.T) {
	for _, e := range readExamples(t) {
		// The second injector has been used before.
		fresh, used := newInjector(e.tree), newInjector(e.tree)
		used.Draw(rand.New(rand.NewPCG(5, 6)))
		a, b := rand.New(rand.NewPCG(3, 4)), rand.New(rand.NewPCG(3, 4))
		for range 10 {
			first, _ := fresh.Draw(a)
			if second, _ := used.Draw(b); first != second {
				t.Fatalf("%s: drew %+v and %+v", e.kind, first, second)
			}
		}
	}
}

func TestSourcesWithNothingToChange(t *testing.T) {
	for _, source := range []string{"", "// a comment\n", ";", "\uFEFF"} {
		tree, err := slicer.Parse([]byte(source))
		if err != nil {
			t.Fatal(err)
		}
		if slip, ok := newInjector(tree).Draw(rand.New(rand.NewPCG(1, 2))); ok {
			t.Errorf("%q gives %+v", source, slip)
		}
	}
}

// Mined files may have syntax errors, and so nodes that lack their usual children.
func TestBrokenSourcesGiveSlipsWithinBounds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, whole := range readSources(t) {
		for range 3 {
			token := whole.Tokens()[random.IntN(len(whole.Tokens()))]
			tree, err := whole.Language.Parse(slices.Concat(whole.Source[:token.Start], whole.Source[token.Stop:]))
			if err != nil {
				continue
			}
			in := newInjector(tree)
			for _, s := range in.sites {
				if slip, ok := in.slipAt(s, random); ok && (slip.Start < 0 || slip.Start > slip.End || slip.End > len(in.source)) {
					t.Errorf("%q gives %+v", in.source, slip)
				}
			}
		}
	}
}
