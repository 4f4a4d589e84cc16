package data

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data/internal/pairfile"
)

// fix is a distinct one-node fix for each number.
func fix(i int) Pair {
	return Pair{ID: fmt.Sprint(i), Buggy: fmt.Sprintf("f(%d, a);\n", i), Fixed: fmt.Sprintf("f(%d, b);\n", i)}
}

func fixes(count int, change func(i int, pair *Pair)) []Pair {
	pairs := make([]Pair, count)
	for i := range pairs {
		if pairs[i] = fix(i); change != nil {
			change(i, &pairs[i])
		}
	}
	return pairs
}

func writePairs(t *testing.T, pairs ...Pair) []string {
	t.Helper()
	var text strings.Builder
	for _, pair := range pairs {
		must(t, pairfile.WriteLine(&text, pair))
	}
	return []string{writeFile(t, "pairs.jsonl", text.String())}
}

func prepare(t *testing.T, options PrepareOptions) (*PrepareReport, string) {
	t.Helper()
	if options.Folder == "" {
		options.Folder = filepath.Join(t.TempDir(), "my data")
	}
	report, err := Prepare(t.Context(), options)
	must(t, err)
	return report, options.Folder
}

func contents(t *testing.T, folder string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(folder)
	must(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		must(t, err)
		files[entry.Name()] = string(content)
	}
	return files
}

func TestPrepareCountsEveryPair(t *testing.T) {
	long := strings.Repeat("a, ", 40)
	respelled := Pair{Buggy: "other();\nf( 1,a )", Fixed: "other();\nf( 1,b )"}
	report, _ := prepare(t, PrepareOptions{
		MaxNodes: 30,
		Train: writePairs(t, fix(1), fix(2), respelled,
			Pair{Buggy: "f(", Fixed: "f()"},
			Pair{Buggy: "let a, b", Fixed: "let a, a"},
			Pair{Buggy: "f(a)", Fixed: "f(a);"},
			Pair{Buggy: "f(a)", Fixed: "g(b)"},
			Pair{Buggy: "f(a)", Fixed: "f(b)", Line: 2},
			Pair{Buggy: "f(a)", Fixed: "f(b)", Path: "lib.min.js"},
			Pair{Buggy: strings.Repeat(long, 9) + "a", Fixed: strings.Repeat(long, 9) + "b"},
			Pair{Buggy: "f(a)", Fixed: "f(b)", Language: "cobol"},
			Pair{Buggy: "let a;\nf(1)", Fixed: "let b;\nf(1)", Line: 2},
			Pair{Buggy: "f(" + long + "a)", Fixed: "f(" + long + "b)"}),
		Test: writePairs(t, fix(2), Pair{Buggy: "F()", Fixed: "new F()"}),
	})
	want := &PrepareReport{
		Context: Dual, Pairs: 15, Train: 2, Test: 1, Overlap: 1,
		Changes: map[string]int{"train": 5, "test": 1}, // also the rewritten line, and the two without a graph
		Ops:     map[string]int{"REP_VAL": 2, "REP_TYPE": 1},
		Skipped: map[string]int{
			skipRepeated: 1, skipOverlap: 1, skipUnparsable: 2, skipUnchanged: 1, skipNotOneNode: 1, skipBadLine: 1,
			skipMinified: 2, skipLanguage: 1, skipOutside: 1, skipTooLarge: 1,
		},
		Files: []string{"test.arrow", "test.changes.arrow", "train.arrow", "train.changes.arrow"},
	}
	if !reflect.DeepEqual(report, want) {
		t.Errorf("got %+v\nwant %+v", report, want)
	}
}

func TestOnlyTrainingGraphsSeeTheFixedSource(t *testing.T) {
	pair := func(i int) []string {
		const source = "let wrong = 1;\nlet right = 2;\nlet other = 3;\nf%d(%s);\n"
		return writePairs(t, Pair{Buggy: fmt.Sprintf(source, i, "wrong"), Fixed: fmt.Sprintf(source, i, "right")})
	}
	// Each row: whether the training graph, its fixed values and the validation graph have "right".
	for context, want := range map[Context][3]bool{
		Single:    {false, false, false},
		Dual:      {false, true, false},
		DualUnion: {true, true, false},
		File:      {true, false, true},
		Class:     {true, false, true},
		Function:  {false, false, false},
		Line:      {false, false, false},
	} {
		_, folder := prepare(t, PrepareOptions{Train: pair(1), Valid: pair(2), Context: context})
		set, err := ReadDataset(folder)
		must(t, err)
		train, valid := set.Train[0], set.Valid[0]
		has := func(values []string) bool { return slices.Contains(values, "right") }
		if got := [3]bool{has(train.Values), has(train.FixedValues), has(valid.Values)}; got != want || set.Context != context || valid.FixedValues != nil {
			t.Errorf("%s: got %v, want %v", context, got, want)
		}
		if train.Types[train.Edit.Node] != "identifier@argument" || train.Edit.Value != "right" {
			t.Errorf("%s: label %+v", context, train.Edit)
		}
	}
}

func TestBytesDependOnTheSeedButNotOnThreads(t *testing.T) {
	pairs := writePairs(t, fixes(60, nil)...)
	files := func(seed uint64, threads int) map[string]string {
		_, folder := prepare(t, PrepareOptions{Pairs: pairs, Seed: seed, Threads: threads})
		return contents(t, folder)
	}
	if one := files(1, 1); !maps.Equal(one, files(1, 7)) || maps.Equal(one, files(2, 1)) {
		t.Error("the files must change with the seed alone")
	}
}

func TestFailureLeavesTheFolderAsItWas(t *testing.T) {
	good := writePairs(t, fixes(200, nil)...)
	_, folder := prepare(t, PrepareOptions{Pairs: writePairs(t, fixes(10, nil)...)})
	before := contents(t, folder)
	for cause, options := range map[string]PrepareOptions{
		"--overwrite":    {Pairs: good},
		"line 1: broken": {Pairs: append(good, writeFile(t, "bad.jsonl", "{")), Overwrite: true},
		"no such file":   {Pairs: []string{"missing.jsonl"}, Overwrite: true},
		"holds no pairs": {Pairs: writePairs(t), Overwrite: true},
		"1 not one node": {Train: writePairs(t, Pair{Buggy: "a;\n\n\n\n\nb;", Fixed: "c();\nd();"}), Valid: good, Overwrite: true},
		"is in the way":  {Pairs: []string{filepath.Join(folder, "test.jsonl.gz")}, Overwrite: true},
	} {
		options.Folder = folder
		_, err := Prepare(t.Context(), options)
		wantError(t, err, cause)
	}
	for _, target := range []string{folder, filepath.Join(folder, "new")} {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		_, err := Prepare(ctx, PrepareOptions{Pairs: good, Folder: target, Overwrite: true, Threads: 1, Progress: func(int, int) { cancel() }})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("interrupted: %v", err)
		}
	}
	if !maps.Equal(contents(t, folder), before) {
		t.Error("the folder changed")
	}
}

func TestOverwriteReplacesOnlyTheDataSet(t *testing.T) {
	pairs := writePairs(t, fixes(20, nil)...)
	_, folder := prepare(t, PrepareOptions{Pairs: pairs})
	own := gzipped(t, "mine")
	for _, name := range []string{"notes.txt", "test.jsonl.gz"} {
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(own), 0o644))
	}
	_, err := Prepare(t.Context(), PrepareOptions{Pairs: pairs, Folder: folder, Overwrite: true})
	wantError(t, err, "test.jsonl.gz is in the way")

	// The old held-out files must go, since they now repeat training pairs.
	prepare(t, PrepareOptions{Train: pairs, Folder: folder, Overwrite: true})
	files := contents(t, folder)
	if names := slices.Sorted(maps.Keys(files)); !slices.Equal(names, []string{"notes.txt", "test.jsonl.gz", "train.arrow", "train.changes.arrow"}) || files["test.jsonl.gz"] != own {
		t.Errorf("the folder holds %q", names)
	}

	must(t, os.WriteFile(filepath.Join(folder, "train-0001.arrow"), nil, 0o644))
	_, err = Prepare(t.Context(), PrepareOptions{Train: pairs, Folder: folder, Overwrite: true})
	wantError(t, err, "train-0001.arrow would be read")
}

func TestPrepareRemovesTheScratchFolderOfAKilledRun(t *testing.T) {
	inTree(t, tree{".prepare-123/train.arrow": "", ".prepare-notes/mine": ""})
	prepare(t, PrepareOptions{Train: writePairs(t, fix(1)), Folder: "."})
	if left, _ := filepath.Glob(".prepare-*"); !slices.Equal(left, []string{".prepare-notes"}) {
		t.Errorf("the folder holds %q", left)
	}
}
