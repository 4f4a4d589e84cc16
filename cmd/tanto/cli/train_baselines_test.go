package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/engine"
)

var baselines = []string{"tufano", "sequencer", "coconut"}

func TestBaselinesLearnAndResumeExactly(t *testing.T) {
	prepared := tinyData(t)
	for _, model := range baselines {
		t.Run(model, func(t *testing.T) {
			whole, parts, exported := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "model.safetensors")
			flags := []string{"--dropout", "0.1", "--sizes", "embedding=24", "--steps"}
			succeed(t, trainLines(model, prepared, whole, append(flags, "8")...)...)
			succeed(t, trainLines(model, prepared, parts, append(flags, "4")...)...)
			succeed(t, "train", "-o", parts, "--resume", "--steps", "8", "--threads", "2")
			wantSameModel(t, parts, whole)
			succeed(t, "train", "-o", whole, "--resume", "--steps", "120", "--threads", "1")
			log := decodeLines[map[string]float64](t, readFile(t, whole, "metrics.jsonl"))
			if last := log[len(log)-1]; last["valid_piece_accuracy"] < 0.95 || last["valid_top5"] != 1 {
				t.Errorf("the run ends with %v", last)
			}
			succeed(t, "export", whole, "-o", exported)
			scores := decodeLines[engine.Evaluation](t, succeed(t, "eval", tinyPairs(t, "h"), "--model", exported, "--json"))[0]
			if scores.Strict.Top1 < 0.9 || scores.Strict.Top5 != 1 {
				t.Errorf("it scores %+v", scores)
			}
			refuse(t, 1, "no ONNX form", "export", whole, "--format", "onnx", "-o", filepath.Join(t.TempDir(), "model.onnx"))
			file := writeFile(t, "a.js", "// nothing\nf("+strings.Repeat("a, ", 60)+");\n")
			refuse(t, 1, "line 1 has no code", "fix", file, "--line", "1", "--model", whole)
			refuse(t, 1, "line 2 is too long", "fix", file, "--line", "2", "--model", whole)
		})
	}
}

// Each training line has a name of its own, so the vocabulary of 256 cannot hold them all, and none has the name that is asked for.
func TestBaselinesWriteNamesThatTheyNeverSaw(t *testing.T) {
	const source = "function f(x) {\n  %s%s(x, 'in %[2]s');\n}\n"
	var lines strings.Builder
	for i := range 600 {
		name := fmt.Sprintf("%c%c%cq", 'a'+i%26, 'a'+i/26, 'a'+i%7)
		must(t, printJSON(&lines, map[string]string{"buggy": fmt.Sprintf(source, "", name), "fixed": fmt.Sprintf(source, "return ", name)}))
	}
	prepared := filepath.Join(t.TempDir(), "data")
	succeed(t, "prepare", "--train", writeFile(t, "pairs.jsonl", lines.String()), "-o", prepared, "--changes-only")
	buggy := strings.ReplaceAll(fmt.Sprintf(source, "", "größe"), "\n", "\r\n")
	for _, model := range baselines {
		run := t.TempDir()
		succeed(t, trainLines(model, prepared, run, "--values", "256", "--steps", "150")...)
		patches := patchesOf(t, succeed(t, "fix", writeFile(t, "a.js", buggy), "--line", "2", "--model", run, "--json"))
		if len(patches) == 0 || string(patches[0].Apply([]byte(buggy))) != strings.Replace(buggy, "größe", "return größe", 1) {
			t.Errorf("%s offers %+v", model, patches)
		}
	}
}

func TestAModelsOwnSizesAreChecked(t *testing.T) {
	for want, flags := range map[string]string{
		`--sizes has "kernel=3"; it must list NAME=NUMBER, and the sequencer model's names are embedding`: "--model sequencer --sizes kernel=3",
		`--sizes has "kernel"`:                       "--model coconut --sizes kernel",
		"the size kernel is 0; it must be 1 to 32":   "--model coconut --sizes output=8,kernel=0",
		"--sizes is for the coconut or sequencer or": "--model edits --sizes embedding=8",
		"the width is 15; it must be 2 to 512":       "--model sequencer --width 15",
		"the width is 513; it must be 1 to 512":      "--model tufano --width 513",
		"its marks, is 51; it must be 52 to 4096":    "--model tufano --rows 51",
	} {
		refuse(t, 2, want, append([]string{"train", "unread", "-o", t.TempDir()}, strings.Fields(flags)...)...)
	}
	for _, model := range baselines {
		options, err := engine.PaperOptions(model)
		must(t, err)
		must(t, options.Check())
	}
}
