package cli

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
)

func TestStoredChangesKeepWhatTheirImportsExport(t *testing.T) {
	var got []string
	for pair, err := range data.ReadChanges("testdata/formats/data-1-exports", "train") {
		must(t, err)
		got = append(got, pair.Exports()["./money"]...)
	}
	if !slices.Equal(got, []string{"price", "tax"}) {
		t.Errorf("./money exports %q", got)
	}
}

// The files under testdata/formats were written by the commit that brought their version or model, and must never
// be written again. Each run took two steps on data-1, and its patches.json is its answer then for unseenBug.
func TestStoredFilesOfEveryVersionStillOpen(t *testing.T) {
	const stored = "testdata/formats"
	runs, err := filepath.Glob(stored + "/run-*")
	if must(t, err); len(runs) < 8 {
		t.Fatalf("found only %v", runs)
	}
	file := writeFile(t, "a.js", unseenBug)
	for _, original := range runs {
		run := t.TempDir()
		must(t, os.CopyFS(run, os.DirFS(original)))
		got := patchesOf(t, succeed(t, "fix", file+":2", "--top", "1", "--json", "--model", filepath.Join(run, "checkpoint.safetensors")))
		if want := patchesOf(t, readFile(t, run, "patches.json")); got[0].Patch != want[0].Patch || math.Abs(got[0].Score/want[0].Score-1) > 1e-3 {
			t.Errorf("%s gives %v, and once gave %v", original, got, want)
		}
		if output := succeed(t, "train", stored+"/data-1", "-o", run, "--resume", "--steps", "3"); !strings.Contains(output, "3 steps; 1 taken now") {
			t.Errorf("%s resumes with %s", original, output)
		}
		succeed(t, "report", run)
	}
	succeed(t, "train", stored+"/data-1", "--from", stored+"/run-2-katana", "-o", t.TempDir())
	if got := tantoReading(asJSON(map[string]any{"source": unseenBug, "line": 2}), "relay", stored+"/run-2-katana/model.onnx"); !strings.Contains(got.stdout, `"wanted":["location_scores"]`) {
		t.Errorf("the stored ONNX export gives %+v", got)
	}
}
