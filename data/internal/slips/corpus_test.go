package slips

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data/internal/infer"
	"github.com/tanto-repair/tanto/slicer"
)

var (
	sourceFolder = flag.String("sources", "", "folder of working JavaScript and TypeScript files, to use in place of the examples")
	showKinds    = flag.Int("show", 0, "print this many slips of each kind")
)

func readSources(t testing.TB) (trees []*slicer.Tree) {
	if *sourceFolder == "" {
		for _, e := range readExamples(t) {
			trees = append(trees, e.tree)
		}
		return trees
	}
	paths, err := filepath.Glob(filepath.Join(*sourceFolder, "*"))
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		language, known := slicer.LanguageOf(path)
		if !known {
			continue
		}
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if tree, err := language.Parse(source); err == nil && len(tree.SyntaxErrors()) == 0 && len(tree.Tokens()) > 0 {
			trees = append(trees, tree)
		}
	}
	if len(trees) == 0 {
		t.Fatalf("%s has no source that parses", *sourceFolder)
	}
	return trees
}

func newInjector(tree *slicer.Tree) *Injector { return New(tree, infer.New(tree, nil)) }

func apply(source string, slip Slip) string {
	return source[:slip.Start] + slip.Text + source[slip.End:]
}

// describe shows the lines of a slip before and after it.
func describe(source string, slip Slip) string {
	start := strings.LastIndexByte(source[:slip.Start], '\n') + 1
	rest, _, _ := strings.Cut(source[slip.End:], "\n")
	return fmt.Sprintf("%s: %s  ⇒  %s", slip.Kind, strings.TrimSpace(source[start:slip.End]+rest), strings.TrimSpace(source[start:slip.Start]+slip.Text+rest))
}

func sameTree(a, b *slicer.Tree) bool {
	if len(a.Nodes) != len(b.Nodes) {
		return false
	}
	for i, n := range a.Nodes {
		if m := b.Nodes[i]; n.Kind != m.Kind || n.Value != m.Value || n.End != m.End {
			return false
		}
	}
	return true
}

// tokensToWrite counts the tokens of the original that are outside its longest common subsequence with the slipped text.
func tokensToWrite(slipped, original string) int {
	want := tokens(original)
	common := make([]int, len(want)+1)
	for _, token := range tokens(slipped) {
		diagonal := 0
		for i := range want {
			above := common[i+1]
			common[i+1] = max(above, common[i])
			if token == want[i] {
				common[i+1] = diagonal + 1
			}
			diagonal = above
		}
	}
	return len(want) - common[len(want)]
}

func TestSlipsParseAndChangeTheTree(t *testing.T) {
	random, shown := rand.New(rand.NewPCG(1, 2)), map[string]int{}
	trees := readSources(t)
	for _, tree := range trees {
		in := newInjector(tree)
		for range 30 {
			slip, ok := in.Draw(random)
			if !ok {
				continue
			}
			slipped, err := tree.Reparse([]byte(apply(in.source, slip)))
			if err != nil || len(slipped.SyntaxErrors()) > 0 {
				t.Errorf("does not parse: %s", describe(in.source, slip))
			} else if sameTree(tree, slipped) {
				t.Errorf("changes nothing: %s", describe(in.source, slip))
			} else if tokensToWrite(slip.Text, in.source[slip.Start:slip.End]) > 24 {
				t.Errorf("is too long to undo: %s", describe(in.source, slip))
			}
			if shown[slip.Kind] < *showKinds && random.IntN(20) == 0 {
				shown[slip.Kind]++
				fmt.Printf("%q\n", describe(in.source, slip))
			}
		}
	}
}

func BenchmarkNew(b *testing.B) {
	trees, bytes := readSources(b), 0
	for _, tree := range trees {
		bytes += len(tree.Source)
	}
	b.SetBytes(int64(bytes))
	for b.Loop() {
		for _, tree := range trees {
			New(tree, nil)
		}
	}
}

func BenchmarkDraw(b *testing.B) {
	var injectors []*Injector
	for _, tree := range readSources(b) {
		injectors = append(injectors, newInjector(tree))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := 0; b.Loop(); i++ {
		injectors[i/20%len(injectors)].Draw(random)
	}
}
