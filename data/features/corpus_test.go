package features

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
)

// cartFixes has one fix that is not one edit.
func cartFixes() (pairs []data.Pair) {
	for i, change := range [][2]string{
		{"sum * taxRate", "sum * items"}, {"<=", "<"}, {"(sum)", "(sum, taxRate)"}, {", 2)", ")"}, {"new ", ""},
		{"unitPrice", "unitCost"}, {"250", "25 * taxRate"}, {"café", "cafè"}, {"let", "var"},
	} {
		pairs = append(pairs, data.Pair{ID: fmt.Sprint("fix", i), Buggy: cart, Fixed: strings.Replace(cart, change[0], change[1], 1)})
	}
	return pairs
}

// writeChanges writes a data set as releases before the prepared files did.
func writeChanges(t *testing.T, folder string, pairs ...data.Pair) string {
	t.Helper()
	_, err := data.Prepare(t.Context(), data.PrepareOptions{Train: []string{writePairs(t, pairs...)}, Folder: folder, NoGraphs: true, Overwrite: true})
	must(t, err)
	return folder
}

func prepared(t *testing.T, pairs ...data.Pair) string {
	t.Helper()
	folder := writeChanges(t, t.TempDir(), pairs...)
	must(t, Prepare(t.Context(), folder, testWords, settings))
	return folder
}

func trainingSplit(t *testing.T, c *Corpus, settings Settings) *Split {
	t.Helper()
	vocabulary, err := c.Vocabulary(testWords)
	must(t, err)
	split, _ := c.Splits(Featuriser{vocabulary, settings})
	t.Cleanup(func() { must(t, split.Close()) })
	return split
}

// seen prints what a network sees of an example.
func seen(e *Example) string {
	return fmt.Sprintln(e.Rows, e.parents, e.previousLeaves, e.AppendKinds(nil), e.Inputs, e.Options, e.labels, e.optionEnds)
}

// seenIn prints each record's fix, and some sound lines and mutants.
func seenIn(t *testing.T, s *Split) (all []string) {
	t.Helper()
	var buffer Example
	for record := range s.Len() {
		example, err := s.Example(record, &buffer)
		must(t, err)
		all = append(all, example.ID, seen(example))
		group, err := s.Group(record, 1, []uint64{1, 2, 3, 4})
		must(t, err)
		for _, example := range group {
			all = append(all, seen(example))
		}
	}
	return all
}

func TestPreparingChangesNoExample(t *testing.T) {
	defer func(usual int) { examplesPerFile = usual }(examplesPerFile)
	examplesPerFile = 2
	plain, stored := open(t, writeChanges(t, t.TempDir(), cartFixes()...)), open(t, prepared(t, cartFixes()...))
	if plain.Hash() != stored.Hash() {
		t.Error("preparing changes the hash, so a run would not resume")
	}
	for _, wanted := range []Settings{settings, {Rows: 30, NoCopy: true}, spanSettings} {
		featurised, read := trainingSplit(t, plain, wanted), trainingSplit(t, stored, wanted)
		if featurised.prepared[0] || read.prepared[0] != (wanted == settings) {
			t.Errorf("with %+v, the stored examples are used: %v", wanted, read.prepared[0])
		}
		want := seenIn(t, featurised)
		if !slices.Equal(seenIn(t, read), want) {
			t.Errorf("with %+v, the prepared examples differ", wanted)
		}
		if len(featurised.cache.files) == 0 || !slices.Equal(seenIn(t, featurised), want) {
			t.Errorf("with %+v, the second epoch does not read the same examples from temporary files", wanted)
		}
	}
}

// Stored weights without spans depend on these examples. They are those of release 4c888ba.
func TestExamplesStayAsReleased(t *testing.T) {
	pairs := append(cartFixes(), data.Pair{Buggy: scoped, Fixed: strings.Replace(scoped, "log(limit", "log(total", 1)})
	split := trainingSplit(t, open(t, writePairs(t, pairs...)), settings)
	var all []string
	for record := range split.Len() {
		example, err := split.Example(record, &Example{})
		must(t, err)
		r, err := split.parts.read(record)
		must(t, err)
		mutator, random := newNodeMutator(r, split.featuriser.Vocabulary, settings), rand.New(rand.NewPCG(uint64(record), 0))
		all = append(all, example.ID, seen(example), seen(mutator.Sound(random)))
		for range 8 {
			all = append(all, seen(mutator.Mutant(random)))
		}
	}
	if got, want := fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(all, "")))), "36dd5bef3cf7bf2e"; got != want {
		t.Errorf("the examples' hash is %s, want %s", got, want)
	}
}

func TestSeveralDataSetsAreOneSeries(t *testing.T) {
	pairs := cartFixes()
	whole, cut := open(t, prepared(t, pairs...)), open(t, prepared(t, pairs[:4]...), writeChanges(t, t.TempDir(), pairs[4:]...))
	if whole.Hash() != cut.Hash() || !slices.Equal(seenIn(t, trainingSplit(t, whole, settings)), seenIn(t, trainingSplit(t, cut, settings))) {
		t.Error("two halves of a data set differ from the whole")
	}
}

func TestSummaries(t *testing.T) {
	long := strings.Repeat("// a comment\n", 200)
	pairs := []data.Pair{
		{Buggy: long + "f(1);", Fixed: long + "f(2);"},
		{Buggy: "g(1);\nh();\n", Fixed: "g(1);\n", Filter: "hunks"},
		{Buggy: "k(1);", Fixed: "k(2 + 3);"},
	}
	want := []Summary{{Kilobytes: 2, HasFix: true}, {HasFix: true, Wide: true, RemovesLines: true}, {}}
	for _, folder := range []string{writeChanges(t, t.TempDir(), pairs...), prepared(t, pairs...)} {
		split := trainingSplit(t, open(t, folder), settings)
		for record := range want {
			if got := split.Summary(record); got != want[record] {
				t.Errorf("record %d is %+v, want %+v", record, got, want[record])
			}
		}
	}
}

func TestFilesPreparedFromOtherChangesAreNotUsed(t *testing.T) {
	pairs := cartFixes()
	folder := writeChanges(t, prepared(t, pairs...), pairs[:2]...)
	if train, _ := open(t, folder).Len(); train != 2 {
		t.Errorf("it has %d records, want the 2 that replaced the others", train)
	}
}

func TestADamagedPreparedFileIsNamed(t *testing.T) {
	for _, suffix := range []string{recordsSuffix, examplesSuffix} {
		path := filepath.Join(prepared(t, cartFixes()...), "train"+suffix)
		content, err := os.ReadFile(path)
		must(t, err)
		content[len(content)/2] ^= 1
		must(t, os.WriteFile(path, content, 0o666))
		c, err := Open([]string{filepath.Dir(path)})
		if err == nil {
			split := trainingSplit(t, c, settings)
			for record := 0; err == nil && record < split.Len(); record++ {
				if _, err = split.Example(record, &Example{}); err == nil {
					_, err = split.Group(record, 0, []uint64{1})
				}
			}
			defer c.Close()
		}
		if err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("a changed bit in %s gives the error %v", path, err)
		}
	}
}
