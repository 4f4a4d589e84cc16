package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// tinyPairs has two kinds of bug that show in a graph's shape: a missing return, and <= in a loop.
func tinyPairs(t *testing.T, prefix string) string {
	var lines strings.Builder
	for i := range 12 {
		name := fmt.Sprint(prefix, i)
		lost := "function " + name + "(a, b) {\n  %sa.scale(b" + strings.Repeat(", 1", i%3) + ");\n}\n"
		loop := "function " + name + "(list) {\n  for (let i = 0; i %s list.length; i++) use(list[i]);\n}\n"
		must(t, printJSON(&lines, map[string]string{"buggy": fmt.Sprintf(lost, ""), "fixed": fmt.Sprintf(lost, "return ")}))
		must(t, printJSON(&lines, map[string]string{"buggy": fmt.Sprintf(loop, "<="), "fixed": fmt.Sprintf(loop, "<")}))
	}
	return writeFile(t, "pairs.jsonl", lines.String())
}

const unseenBug = "function area(shape, unit) {\n  shape.measure(unit);\n}\n"

func tinyData(t *testing.T) string {
	folder := filepath.Join(t.TempDir(), "graphs")
	succeed(t, "prepare", "--train", tinyPairs(t, "f"), "--valid", tinyPairs(t, "g"), "-o", folder)
	return folder
}

func trainTiny(graphs, run string, more ...string) []string {
	return append([]string{"train", graphs, "-o", run, "--model", "katana", "--width", "16", "--layers", "2", "--batch", "5", "--lr", "0.01", "--threads", "1"}, more...)
}

type logLine struct {
	Step, Ranks  int
	Loss         float64
	ValidLoss    float64 `json:"valid_loss"`
	GradientNorm float64 `json:"gradient_norm"`
}

func logOf(t *testing.T, run string) []logLine {
	return decodeLines[logLine](t, readFile(t, run, "metrics.jsonl"))
}

func wantSameModel(t *testing.T, got, want string) {
	t.Helper()
	if readFile(t, got, "model.safetensors") != readFile(t, want, "model.safetensors") {
		t.Error("the weights differ from an unbroken run's")
	}
}

func TestTrainLogsFromFirstStepToLast(t *testing.T) {
	run := filepath.Join(t.TempDir(), "a run")
	succeed(t, trainTiny(tinyData(t), run, "--steps", "63")...)
	log := logOf(t, run)
	first, last := log[0], log[len(log)-1]
	if first.Step != 1 || last.Step != 63 || last.Ranks != 1 || last.Loss > first.Loss/4 || last.ValidLoss <= 0 {
		t.Errorf("the log goes from %+v to %+v", first, last)
	}
}

func TestResumeEqualsAnUnbrokenRun(t *testing.T) {
	graphs, whole, parts := tinyData(t), t.TempDir(), t.TempDir()
	succeed(t, trainTiny(graphs, whole, "--epochs", "4", "--optimizer", "adamw", "--weight-decay", "0.1")...)
	// With no checkpoint it starts afresh, and afterwards the run knows its data and flags.
	succeed(t, trainTiny(graphs, parts, "--resume", "--steps", "7", "--optimizer", "adamw", "--weight-decay", "0.1")...)
	succeed(t, "train", "-o", parts, "--resume", "--epochs", "4", "--threads", "3")
	wantSameModel(t, parts, whole)

	// A finished run is left as it is, but gets back a model that it died before writing.
	log := readFile(t, parts, "metrics.jsonl")
	must(t, os.Remove(filepath.Join(parts, "model.safetensors")))
	succeed(t, "train", "-o", parts, "--resume")
	wantSameModel(t, parts, whole)
	if readFile(t, parts, "metrics.jsonl") != log {
		t.Error("resuming a finished run changed its log")
	}
}

func TestTrainNeverReplacesARunUnasked(t *testing.T) {
	graphs, run := tinyData(t), t.TempDir()
	succeed(t, trainTiny(graphs, run, "--steps", "2")...)
	model, notes := readFile(t, run, "model.safetensors"), filepath.Join(run, "notes.txt")
	must(t, os.WriteFile(notes, []byte("mine"), 0o644))

	other := filepath.Join(t.TempDir(), "other")
	succeed(t, "prepare", "--train", tinyPairs(t, "h"), "-o", other)
	refuse(t, 1, "already holds a run", trainTiny(graphs, run)...)
	refuse(t, 1, "--layers 2 (not 3), --seed 1 (not 9)", trainTiny(graphs, run, "--resume", "--layers", "3", "--seed", "9")...)
	refuse(t, 1, "--model katana (not tanto)", "train", "-o", run, "--resume", "--model", "tanto")
	refuse(t, 1, "other training data, "+graphs+" with hash", trainTiny(other, run, "--resume")...)
	refuse(t, 1, "no such file", "train", graphs, "-o", run, "--overwrite", "--init", "no-such-model")
	must(t, os.Remove(filepath.Join(run, "checkpoint.safetensors")))
	refuse(t, 1, "has a model but no checkpoint", trainTiny(graphs, run, "--resume")...)
	if readFile(t, run, "model.safetensors") != model {
		t.Fatal("a refused run changed the model")
	}

	succeed(t, trainTiny(graphs, run, "--steps", "1", "--overwrite")...)
	if readFile(t, run, "model.safetensors") == model || len(logOf(t, run)) != 1 || readFile(t, notes) != "mine" {
		t.Error("--overwrite must replace the run's files, and only those")
	}
}

func TestInitStartsFromAModel(t *testing.T) {
	graphs, first, second := tinyData(t), t.TempDir(), t.TempDir()
	succeed(t, trainTiny(graphs, first, "--steps", "60")...)
	tune := []string{"train", graphs, "-o", second, "--init", filepath.Join(first, "model.safetensors"), "--resume", "--steps"}
	succeed(t, append(tune, "1")...)
	succeed(t, append(tune, "2")...)
	if fresh, tuned := logOf(t, first)[0].Loss, logOf(t, second)[0].Loss; tuned > fresh/4 {
		t.Errorf("the first loss is %g, and a fresh model's %g", tuned, fresh)
	}
}

func TestTrainRefusesBadInput(t *testing.T) {
	graphs, run := tinyData(t), filepath.Join(t.TempDir(), "run")
	refuse(t, 2, "-o", "train", graphs)
	refuse(t, 1, "no train.arrow", "train", t.TempDir(), "-o", run, "--model", "katana")
	refuse(t, 1, "neither prepared data nor JavaScript", "train", t.TempDir(), "-o", run)
	refuse(t, 1, "no such file", "train", "no-such-data", "-o", run)
	for flags, cause := range map[string]string{
		"--model gpt": "katana", "--batch 0": "--batch", "--lr NaN": "--lr", "--dropout 1": "--dropout",
		"--steps 0": "--steps", "--epochs -1": "--epochs", "--width 0": "width", "--schedule step": "cosine",
		"--average 1": "--average", "--cooldown 0.1": "--schedule wsd", "--schedule wsd --cooldown 2": "--cooldown",
		"--device tpu": "auto, cpu or cuda", "--precision int8": "fp32", "--resume --overwrite": "not both",
	} {
		refuse(t, 2, cause, trainTiny(graphs, run, strings.Fields(flags)...)...)
	}
	if _, err := os.Stat(run); err == nil {
		t.Error("a refused run made its folder")
	}
}

// Before its cooldown, the wsd schedule does not depend on the run's length.
func TestAnExtendedRunOfMuonWithAveragingEqualsALongOne(t *testing.T) {
	graphs, whole, parts := tinyData(t), t.TempDir(), t.TempDir()
	flags := []string{"--optimizer", "muon", "--weight-decay", "0.1", "--average", "0.9", "--schedule", "wsd", "--warmup", "2", "--accumulate", "2"}
	succeed(t, trainTiny(graphs, whole, append(flags, "--steps", "30", "--cooldown", "0.5")...)...)
	succeed(t, trainTiny(graphs, parts, append(flags, "--steps", "10", "--cooldown", "0.1")...)...)
	succeed(t, "train", "-o", parts, "--resume", "--steps", "30", "--cooldown", "0.5", "--threads", "2")
	wantSameModel(t, parts, whole)
	if log := logOf(t, whole); log[len(log)-1].Loss > log[0].Loss/2 {
		t.Errorf("the loss goes from %g to %g", log[0].Loss, log[len(log)-1].Loss)
	}
	refuse(t, 1, "--average 0.9 (not 0)", "train", "-o", parts, "--resume", "--average", "0")
}
