package data

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/tanto-repair/tanto/data/internal/fileutil"
)

// twoBatches is a number of commits that the miner splits in two.
const twoBatches = 276

// interrupt stops a run after some batches.
func interrupt(t *testing.T, options MineOptions, batches int) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	options.Progress = func(*MineReport, int) {
		if batches--; batches == 0 {
			_, err := Mine(t.Context(), MineOptions{Repositories: options.Repositories, Output: options.Output})
			wantError(t, err, "another process")
			cancel()
		}
	}
	if _, err := Mine(ctx, options); !errors.Is(err, context.Canceled) || fileutil.Exists(options.Output) {
		t.Fatalf("interrupted: %v", err)
	}
}

func TestMineGoesOnWhereItStopped(t *testing.T) {
	moving := newRepository(t, "a", counting(twoBatches)...)
	options := MineOptions{Repositories: []string{moving, "missing", "file://" + newRepository(t, "b", counting(twoBatches)...)}, Threads: 1}
	whole, resumed := t.TempDir(), t.TempDir()
	options.Output = filepath.Join(whole, "pairs.gz")
	want, err := Mine(t.Context(), options)
	must(t, err)

	options.Output, options.Threads = filepath.Join(resumed, "pairs.gz"), 3
	interrupt(t, options, 1)
	runGit(t, moving, "", "update-ref", "refs/heads/main", "main~5")
	interrupt(t, options, 3)
	// A kill leaves bytes that the state does not count.
	partial, err := os.OpenFile(filepath.Join(options.Output+".mining", "pairs"), os.O_APPEND|os.O_WRONLY, 0)
	must(t, err)
	_, err = partial.WriteString("half a batch")
	must(t, errors.Join(err, partial.Close()))

	other := options
	other.Filter.AnyMessage = true
	_, err = Mine(t.Context(), other)
	wantError(t, err, "unfinished run with other")

	batches := 0
	options.Progress = func(*MineReport, int) { batches++ }
	got, err := Mine(t.Context(), options)
	must(t, err)
	if batches != 1 || !reflect.DeepEqual(got, want) || !maps.Equal(contents(t, resumed), contents(t, whole)) {
		t.Errorf("after %d more batches, got %+v\nwant %+v", batches, got, want)
	}
}

func TestMineReplacesNothingUnasked(t *testing.T) {
	one, two := []string{newRepository(t, "r", counting(2)...)}, []string{newRepository(t, "r", counting(3)...)}
	for _, content := range []string{"notes", `{"buggy": "a", "fixed": "b"}`} {
		output := writeFile(t, "pairs.jsonl", content)
		_, err := Mine(t.Context(), MineOptions{Repositories: one, Output: output})
		if wantError(t, err, "--overwrite"); !maps.Equal(contents(t, filepath.Dir(output)), tree{"pairs.jsonl": content}) {
			t.Error("the folder changed")
		}
	}
	output := writeFile(t, "pairs.jsonl", "")
	run := func(repositories []string, overwrite bool, want int) error {
		_, err := Mine(t.Context(), MineOptions{Repositories: repositories, Output: output, Overwrite: overwrite})
		if pairs, _ := allPairs(output); len(pairs) != want {
			t.Errorf("%d pairs, want %d", len(pairs), want)
		}
		return err
	}
	must(t, run(one, false, 1))
	must(t, run(one, false, 1))
	wantError(t, run([]string{"missing"}, true, 1), "no repository could be read")
	wantError(t, run(two, false, 1), "holds other pairs")
	must(t, run(two, true, 2))

	must(t, os.MkdirAll(filepath.Join(output+".mining", "mine"), 0o755))
	wantError(t, run(one, true, 2), "is in the way")
}
