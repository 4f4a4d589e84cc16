package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
)

// opensAs returns the weights that a MODEL argument stands for.
func opensAs(t *testing.T, model string) string {
	exported := filepath.Join(t.TempDir(), "model.safetensors")
	succeed(t, "export", model, "-o", exported)
	return readFile(t, exported)
}

// misleadingData trains on fixes that contradict those of validation.
func misleadingData(t *testing.T) string {
	var pairs []data.Pair
	for i := range 20 {
		loop := fmt.Sprintf("function h%d(list) {\n  for (let i = 0; i %%s list.length; i++) use(list[i]);\n}\n", i)
		pairs = append(pairs, data.Pair{Buggy: fmt.Sprintf(loop, "<="), Fixed: strings.Replace(fmt.Sprintf(loop, "<="), "= 0", "= 1", 1)})
	}
	folder := filepath.Join(t.TempDir(), "data")
	succeed(t, "prepare", "--train", writePairs(t, pairs...), "--valid", tinyPairs(t, "g"), "-o", folder)
	return folder
}

func TestTuningThatDoesHarmStopsAndKeepsTheStartingWeights(t *testing.T) {
	start, misleading, whole, parts := tinyModel(t), misleadingData(t), t.TempDir(), t.TempDir()
	tune := func(run string, more ...string) string {
		return succeed(t, append([]string{"train", misleading, "-o", run, "--init", start, "--lr", "0.01", "--epochs", "50", "--threads", "1"}, more...)...)
	}
	if output := tune(whole); !strings.Contains(output, "trained for 10 steps") || !strings.Contains(output, "Tuning did not help") {
		t.Errorf("it printed %s", output)
	}
	if opensAs(t, whole) != opensAs(t, start) || readFile(t, whole, "model.safetensors") == opensAs(t, start) {
		t.Error("the run must open as the starting weights, and have the latest in model.safetensors")
	}
	if first, _, _ := strings.Cut(readFile(t, whole, "metrics.jsonl"), "\n"); !strings.HasPrefix(first, `{"step":1,`) || !strings.Contains(first, `"start_valid_loss":`) {
		t.Errorf("the log starts with %s", first)
	}

	if output := tune(parts, "--time-limit", "1ns"); strings.Contains(output, "\nTuning") || opensAs(t, parts) != opensAs(t, start) {
		t.Errorf("a paused run must open as the starting weights, and give no verdict: %s", output)
	}
	if output := succeed(t, "train", "-o", parts, "--resume"); !strings.Contains(output, "Tuning did not help") || opensAs(t, parts) != opensAs(t, start) {
		t.Errorf("resumed, it must still open as the starting weights: %s", output)
	}
	wantSameModel(t, parts, whole)

	// That is how the release's runs open.
	output := tune(parts, "--overwrite", "--keep-best=false", "--patience", "0", "--epochs", "6")
	if !strings.Contains(output, "trained for 12 steps") || opensAs(t, parts) != readFile(t, parts, "model.safetensors") || opensAs(t, parts) == readFile(t, parts, "best.safetensors") {
		t.Errorf("without --keep-best, the run must go to its end and open as its latest weights: %s", output)
	}
}

func TestTuningInPlaceIsComparedWithItsStart(t *testing.T) {
	graphs, run := tinyData(t), t.TempDir()
	succeed(t, trainTiny(graphs, run, "--steps", "1")...)
	output := succeed(t, "train", graphs, "-o", run, "--init", run, "--overwrite", "--lr", "0.01", "--batch", "5", "--steps", "60", "--threads", "1")
	if !strings.Contains(output, "on 24 validation pairs") || !strings.Contains(output, "100.0%") || !strings.HasSuffix(output, "Tuning helped.\n") {
		t.Errorf("it printed %s", output)
	}
	if output := succeed(t, "train", "-o", run, "--resume"); !strings.Contains(output, "has replaced the weights that it started from") {
		t.Errorf("resumed, it printed %s", output)
	}
}

func TestTuningWithoutValidationSaysSo(t *testing.T) {
	graphs, run := filepath.Join(t.TempDir(), "graphs"), t.TempDir()
	succeed(t, "prepare", "--train", tinyPairs(t, "f"), "-o", graphs)
	output := succeed(t, "train", graphs, "-o", run, "--init", tinyModel(t), "--steps", "2")
	if !strings.Contains(output, "no validation samples") || opensAs(t, run) != readFile(t, run, "model.safetensors") {
		t.Errorf("it printed %s", output)
	}
}

func TestTheVerdictOnTuningNeedsAnIntervalWithoutZero(t *testing.T) {
	for verdict, bounds := range map[string][2]engine.Accuracy{
		"helped":        {{Top1: -0.01, Top5: 0.01}, {Top1: 0.02, Top5: 0.05}},
		"no difference": {{Top1: 0, Top5: -0.01}, {Top1: 0.09, Top5: 0}},
		"worse":         {{Top1: -0.05, Top5: 0.01}, {Top1: -0.01, Top5: 0.05}},
	} {
		scores := engine.PairedScores{Models: []engine.PairedScore{{}, {DifferenceLow: bounds[0], DifferenceHigh: bounds[1]}}}
		if got := describeTuning(scores, "builtin"); !strings.Contains(got, verdict) {
			t.Errorf("%v gives %s", bounds, got)
		}
	}
}
