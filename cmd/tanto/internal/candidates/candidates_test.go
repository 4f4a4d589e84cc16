package candidates

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/kernels"
	"github.com/tanto-repair/tanto/slicer"
)

func open(t *testing.T, model *engine.Model, text, output string) *File {
	t.Helper()
	source, err := data.ParseSource(slicer.JavaScript, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return New(model, source, ReadHints(output))
}

// tried lists the checked candidates of a line, and the sources that they give.
func tried(t *testing.T, f *File, line int) (kept []Candidate, sources []string) {
	t.Helper()
	all, err := f.Line(t.Context(), line)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range all {
		if f.Check(c) {
			kept, sources = append(kept, c), append(sources, string(c.Apply(f.source.Tree.Source)))
		}
	}
	return kept, sources
}

const sum = `function sum(items, extra) {
  let total = 0;

  for (const item of items) {
    total += item.price * 2;
  }
  return total + items.lenght;
}
`

func TestModelAndTemplatesShareOneRanking(t *testing.T) {
	device, err := kernels.Open(kernels.Options{Device: "cpu"})
	if err != nil {
		t.Fatal(err)
	}
	defer device.Close()
	model, err := engine.Load(device, engine.BuiltIn)
	if err != nil {
		t.Fatal(err)
	}
	defer model.Close()
	f := open(t, model, sum, "")
	kept, sources := tried(t, f, 7)
	if want := strings.Replace(sum, "lenght", "length", 1); sources[0] != want {
		t.Errorf("the first candidate gives %s", sources[0])
	}
	total, origins := 0.0, map[string]bool{}
	for i, c := range kept {
		total += c.Score
		origins[c.Origin] = true
		if i > 0 && c.Score > kept[i-1].Score || slices.Index(sources, sources[i]) != i {
			t.Errorf("candidate %d, %+v, is out of order or a repeat", i, c)
		}
	}
	if total > 1 || !origins["model"] || !origins["operator"] {
		t.Errorf("the scores add up to %g, and come from %v", total, origins)
	}
	if chances, err := f.LineChances(t.Context()); err != nil || chances[7] <= chances[2] {
		t.Errorf("the misspelt line has the chance %g, and a sound one %g: %v", chances[7], chances[2], err)
	}
	if blank, err := f.Line(t.Context(), 3); len(blank) > 0 || err != nil {
		t.Errorf("a blank line gives %v, %v", blank, err)
	}
	if _, err := f.Line(t.Context(), 99); err == nil {
		t.Error("a line past the end gives no error")
	}
}

func TestNaturalPatchesComeBeforeDeletedAndDisguisedOnes(t *testing.T) {
	kept, sources := tried(t, open(t, nil, sum, ""), 5)
	place := func(old, text string) int {
		i := slices.Index(sources, strings.Replace(sum, old, text, 1))
		if i < 0 {
			t.Fatalf("no candidate puts %q for %q", text, old)
		}
		return i
	}
	natural, deleted, disguised := place(" * 2", ""), place("    total += item.price * 2;\n", ""), place("* 2", "* 1")
	if natural > deleted || deleted > disguised || kept[natural].LastResort || !kept[deleted].LastResort {
		t.Errorf("the natural patch is at %d, the deletion at %d and the disguised one at %d", natural, deleted, disguised)
	}
	if i := slices.IndexFunc(kept[disguised:], func(c Candidate) bool { return !c.LastResort }); i >= 0 {
		t.Errorf("%+v comes after a disguised patch", kept[disguised+i])
	}
}

func TestDisguises(t *testing.T) {
	const text = "if (a.length > 2 && b % 2 === 0) list.push(n - 1, k * 3);\nx = list.pop();\n"
	tree := open(t, nil, text, "").source.Tree
	for _, tc := range []struct {
		old, new string
		want     bool
	}{
		{"- 1", "- 0", true}, {"- 1", "* 1", true}, {"> 2", ">= 0", true}, {"===", ">=", true}, {"b % 2 === 0", "true", true}, {"push", "concat", true},
		{"- 1", "- 0.5", false}, {"* 3", "* 10", false}, {"> 2", "> 0", false}, {"push", "unshift", false}, {"pop", "slice", false},
	} {
		start := strings.Index(text, tc.old)
		ranked := rank(tree, []engine.Patch{{Patch: data.Patch{Start: start, End: start + len(tc.old), Text: tc.new}, Score: 1}}, nil)
		if got := ranked[0].Score == disguisedScore; got != tc.want {
			t.Errorf("%q for %q: disguised is %v", tc.new, tc.old, got)
		}
	}
}

func TestCheck(t *testing.T) {
	const text = "function f(a) {\n  var b = a.join('');\n  return b;\n}\n"
	for _, tc := range []struct {
		name, old, new, output string
		want                   bool
	}{
		{"a syntax error", "('')", "(''", "", false},
		{"an unknown name", "return b", "return c", "", false},
		{"a space in a string", "''", "' '", "", true},
		{"a space in code", "b =", "b  =", "", false},
		{"no effect on a test", "var", "const", "", false},
		{"an effect on a linter", "var", "const", "✖ 1 problem (1 error, 0 warnings)", true},
	} {
		start := strings.Index(text, tc.old)
		f, c := open(t, nil, text, tc.output), Candidate{Patch: data.Patch{Start: start, End: start + len(tc.old), Text: tc.new}}
		if first, again := f.Check(c), f.Check(c); first != tc.want || again != tc.want {
			t.Errorf("%s: Check is %v, then %v", tc.name, first, again)
		}
	}
}

func TestPatchesWithTheSameResultAreTrimmedAlike(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(length int) (text string) {
		for range length {
			text += string(rune('a' + random.IntN(2)))
		}
		return text
	}
	for range 50 {
		source, keys := []byte(word(6)), map[string]data.Patch{}
		for range 200 {
			start := random.IntN(7)
			patch := data.Patch{Start: start, End: start + random.IntN(7-start), Text: word(random.IntN(4))}
			result, key := string(patch.Apply(source)), trimmed(source, patch)
			if earlier, seen := keys[result]; string(key.Apply(source)) != result || seen && earlier != key && result != string(source) {
				t.Fatalf("on %s, %+v is trimmed to %+v, and an equal patch to %+v", source, patch, key, earlier)
			}
			keys[result] = key
		}
	}
}
