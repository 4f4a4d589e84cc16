package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
)

func trainLines(model, folder, run string, more ...string) []string {
	return append([]string{
		"train", folder, "-o", run, "--model", model, "--width", "32", "--layers", "1", "--values", "300",
		"--batch", "8", "--lr", "0.01", "--warmup", "5", "--schedule", "constant", "--threads", "1",
	}, more...)
}

const javaBug = "class %s {\n  boolean same(String a, String b) {\n    return a == b; // compare\n  }\n}\n"

func withEquals(source string) string { return strings.Replace(source, "a == b", "a.equals(b)", 1) }

// javaData has a fix beyond one token, and one on a line that is too long.
func javaData(t *testing.T) string {
	var lines strings.Builder
	for i := range 9 {
		buggy := fmt.Sprintf(javaBug, fmt.Sprint("C", i))
		if i == 0 {
			buggy = strings.Replace(buggy, "b;", "b"+strings.Repeat(" || c", 30)+";", 1)
		}
		must(t, printJSON(&lines, data.Pair{Buggy: buggy, Fixed: withEquals(buggy), Path: "A.java"}))
	}
	folder := filepath.Join(t.TempDir(), "java")
	succeed(t, "prepare", "--train", writeFile(t, "pairs.jsonl", lines.String()), "-o", folder)
	return folder
}

func TestLineModelsLearnAndResumeExactly(t *testing.T) {
	prepared := tinyData(t)
	for _, model := range []string{"seq2seq", "edits", "seq2seq-context", "edits-context"} {
		whole, parts, ranks := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "ranks.jsonl")
		succeed(t, trainLines(model, prepared, whole, "--dropout", "0.1", "--steps", "60")...)
		succeed(t, trainLines(model, prepared, parts, "--dropout", "0.1", "--steps", "7")...)
		succeed(t, "train", "-o", parts, "--resume", "--steps", "60", "--threads", "2")
		wantSameModel(t, parts, whole)
		log := decodeLines[map[string]float64](t, readFile(t, whole, "metrics.jsonl"))
		if last := log[len(log)-1]; last["valid_piece_accuracy"] < 0.8 || last["valid_line_accuracy"] < 0.5 || last["valid_top5"] != 1 {
			t.Errorf("%s ends with %v", model, last)
		}
		scores := decodeLines[engine.Evaluation](t, succeed(t, "eval", tinyPairs(t, "h"), "--model", whole, "--top", "25", "--ranks", ranks, "--json"))[0]
		if scores.Strict.Top1 < 0.9 || scores.Strict.Top25 != 1 || scores.NewTokens.Samples != 24 || scores.NewTokens.Predicted.Top25 != 1 ||
			scores.Parsing <= 0 || scores.Parsing >= 1 || strings.Count(readFile(t, ranks), `"rank":1}`) != int(24*scores.Strict.Top1+0.5) {
			t.Errorf("%s scores %+v", model, scores)
		}
	}
}

func TestALineModelRepairsJava(t *testing.T) {
	prepared, run := javaData(t), t.TempDir()
	if got := tanto(trainLines("edits-context", prepared, run, "--steps", "40")...); !strings.Contains(got.stderr, "over --max-line: 1\n") {
		t.Fatalf("training gives %+v", got)
	}
	clean := fmt.Sprintf(javaBug, "Unseen")
	for _, source := range []string{clean, "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "  ", "\t") + "// größe"} {
		patches := patchesOf(t, succeed(t, "fix", writeFile(t, "A.java", source), "--line", "3", "--model", run, "--per-span", "2", "--json"))
		if got := string(patches[0].Apply([]byte(source))); got != withEquals(source) {
			t.Errorf("%q becomes %q", source, got)
		}
	}
	file := writeFile(t, "A.java", strings.Replace(clean, "b;", "b"+strings.Repeat(" || c", 30)+";", 1))
	refuse(t, 1, "line 3 is too long for this model", "fix", file, "--line", "3", "--model", run)
	refuse(t, 1, "line 99", "fix", file, "--line", "99", "--model", run)
	refuse(t, 1, "for Java, train", "fix", file, "--line", "3")
	refuse(t, 1, "for Java, train", "train", prepared, "-o", t.TempDir())
	refuse(t, 1, "not Java", "slice", file, "--line", "3")
	refuse(t, 1, "--slice is for JavaScript", trainLines("edits-context", prepared, t.TempDir(), "--slice")...)
	refuse(t, 1, "at most 2 pieces", trainLines("edits", prepared, t.TempDir(), "--max-line", "2")...)
	refuse(t, 2, "--slice is for the edits-context or seq2seq-context model", trainLines("edits", prepared, t.TempDir(), "--slice")...)
}

func TestASliceHidesOtherLinesFromAContextModel(t *testing.T) {
	prepared := tinyData(t)
	for _, sliced := range []bool{false, true} {
		run := t.TempDir()
		succeed(t, trainLines("edits-context", prepared, run, "--steps", "20", fmt.Sprint("--slice=", sliced))...)
		score := func(source string) float64 {
			return patchesOf(t, succeed(t, "fix", writeFile(t, "a.js", source), "--line", "2", "--model", run, "--json"))[0].Score
		}
		if same := score(unseenBug) == score(unseenBug+"unrelated(1);\n"); same != sliced {
			t.Errorf("with --slice=%v, the scores' being equal is %v", sliced, same)
		}
	}
}

func TestThePapersPresetYieldsToFlags(t *testing.T) {
	run := t.TempDir()
	succeed(t, "train", tinyData(t), "-o", run, "--model", "seq2seq", "--preset", "paper", "--width", "8", "--steps", "1")
	recipe, err := engine.Recorded(run)
	must(t, err)
	if o := recipe.Options; o.Width != 8 || o.Layers != 8 || o.Rate != 0.0001 || o.Dropout != 0.1 || o.NodeBudget != 5000 {
		t.Errorf("the run has %+v: %v", o, err)
	}
	refuse(t, 2, "from no paper", "train", "-o", t.TempDir(), "--preset", "paper")
}
