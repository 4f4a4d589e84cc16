package infer

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/slicer"
)

var damaged = flag.Int("damaged", 300, "the number of sources for TestDamagedSources")

// askTwice checks that a source causes no panic, and that two Files give the same clues.
func askTwice(t *testing.T, language slicer.Language, source string) {
	tree, err := language.Parse([]byte(source))
	if err != nil {
		return
	}
	defer func() {
		if cause := recover(); cause != nil {
			t.Logf("in %.500s", source)
			panic(cause)
		}
	}()
	a, b := New(tree, testExports), New(tree, testExports)
	for n := range tree.Nodes {
		if !slices.Equal(askAll(t, a, n), askAll(t, b, n)) || a.Type(n) != b.Type(n) {
			t.Fatalf("the answers for node %d differ in %s", n, source)
		}
	}
}

func unmarked(source string) string { return strings.NewReplacer("«", "", "»", "").Replace(source) }

func TestDamagedSources(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func() []string { return strings.Fields(unmarked(clueCases[random.IntN(len(clueCases))].with)) }
	for range *damaged {
		words := slices.Concat(pick(), []string{"\n"}, pick())
		for range random.IntN(3) {
			other := pick()
			word := other[random.IntN(len(other))]
			words[random.IntN(len(words))] = word[random.IntN(len(word)+1):]
		}
		askTwice(t, []slicer.Language{slicer.JavaScript, slicer.TypeScript, slicer.TSX}[random.IntN(3)], strings.Join(words, " "))
	}
}

func TestCyclesAndLongChains(t *testing.T) {
	var chain strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&chain, "const a%d = [a%d, a%[2]d]; type T%[1]d = T%[2]d | T%[2]d[]; class C%[1]d extends C%[2]d { m() { return this.m() } }\n", i, i+1)
	}
	for _, source := range []string{
		"class A extends A { a = this.a; get b() { return this.b } } new A().b.c",
		"interface A extends B { a: A } interface B extends A {} let a: A; a.a.a.b",
		"type A = A[] | A & A; let a: A = [a]; const o = {...o, p: o.p}; o.q",
		"function f(g = f) { return f(f)() } const {a = b, b = a} = {a, b}; [a].map(x => x.map(y => x))",
		"class A extends Component<A['p']> { state = this.state; m() { this.setState(this.props) } }",
		"a" + strings.Repeat(".then(b => b)", 300),
		"x = " + strings.Repeat("a && ", 500) + "a.b",
		chain.String(),
	} {
		askTwice(t, slicer.TSX, source)
	}
}

func FuzzQuestions(f *testing.F) {
	for _, c := range clueCases[:8] {
		f.Add(unmarked(c.with))
	}
	f.Fuzz(func(t *testing.T, source string) { askTwice(t, slicer.TSX, source) })
}
