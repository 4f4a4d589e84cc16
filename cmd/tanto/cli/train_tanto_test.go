package cli

import (
	"path/filepath"
	"strings"
	"testing"
)

func trainTanto(folder, run string, more ...string) []string {
	return append([]string{"train", folder, "-o", run, "--width", "16", "--layers", "1", "--batch", "8", "--lr", "0.01", "--threads", "1"}, more...)
}

func TestTheDefaultModelLearnsFixesAndResumesExactly(t *testing.T) {
	prepared, whole, parts := tinyData(t), t.TempDir(), t.TempDir()
	flags := []string{"--schedule", "constant", "--dropout", "0.1", "--pretrain", "5", "--steps"}
	succeed(t, trainTanto(prepared, whole, append(flags, "80")...)...)
	succeed(t, trainTanto(prepared, parts, append(flags, "3")...)...)
	succeed(t, "train", "-o", parts, "--resume", "--steps", "31", "--threads", "2")
	succeed(t, "train", "-o", parts, "--resume", "--steps", "80")
	if readFile(t, whole, "model.safetensors") != readFile(t, parts, "model.safetensors") {
		t.Error("a resumed run ends with other weights")
	}
	patches := patchesOf(t, succeed(t, "fix", writeFile(t, "a.js", unseenBug), "--line", "2", "--model", whole, "--json"))
	if string(patches[0].Apply([]byte(unseenBug))) != withReturn(unseenBug) {
		t.Errorf("patches are %+v", patches)
	}
	refuse(t, 1, "is a tanto model", "train", prepared, "-o", t.TempDir(), "--init", whole, "--model", "katana")
	refuse(t, 2, "for the katana model", "train", prepared, "-o", t.TempDir(), "--balance")
	refuse(t, 2, "for the tanto model", "train", prepared, "-o", t.TempDir(), "--model", "katana", "--mutants", "0.5")
	refuse(t, 2, "no part", "train", prepared, "-o", t.TempDir(), "--without", "wings")
}

func TestEachPartCanBeTakenOut(t *testing.T) {
	prepared, answers := tinyData(t), map[string]string{}
	file := writeFile(t, "a.js", brokenBasket)
	for _, part := range []string{"", "line", "subwords", "copy", "spelling", "attention", "bias"} {
		run := t.TempDir()
		succeed(t, trainTanto(prepared, run, "--steps", "2", "--without", part)...)
		answer := succeed(t, "fix", file, "--line", "13", "--model", run, "--json", "--top", "20")
		if other, same := answers[answer]; same {
			t.Errorf("without %q it answers as without %q", part, other)
		}
		answers[answer] = part
	}
}

func TestASourceTreeAloneTrainsAndTunes(t *testing.T) {
	tree := writeTree(t, map[string]string{"a.js": basket, "b.ts": "export const n: number = 1;\n", "empty.js": "", "binary.js": "\x00"})
	fresh, tuned := t.TempDir(), t.TempDir()
	succeed(t, trainTanto(tree, fresh, "--epochs", "30", "--batch", "32")...)
	if log := logOf(t, fresh); log[len(log)-1].Loss > log[0].Loss/2 {
		t.Errorf("the loss went from %g to %g", log[0].Loss, log[len(log)-1].Loss)
	}
	if got := tanto("train", tree, tinyData(t), "-o", tuned, "--init", "builtin", "--steps", "2", "--batch", "8"); !strings.Contains(got.stderr, "on 28 samples") {
		t.Fatalf("tuning on a tree and on fixes gives %+v", got)
	}
	args := []string{"fix", writeFile(t, "a.js", brokenBasket), "--line", "13", "--json"}
	if answer := succeed(t, append(args, "--model", tuned)...); answer == succeed(t, args...) || patchesOf(t, answer)[0].Text != "subtotal" {
		t.Errorf("the tuned model answers %s", answer)
	}
}

func TestSearchRanksThePapersGridAndGoesOn(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "grid")
	args := []string{"search", tinyData(t), "-o", folder, "--width", "4", "--steps", "3", "--threads", "1"}
	runs := decodeLines[struct{ Runs []searchPoint }](t, succeed(t, append(args, "--json")...))[0].Runs
	losses := map[float64]bool{}
	for i, run := range runs {
		log := logOf(t, run.Run)
		if losses[run.loss()] = true; run.loss() != log[len(log)-1].ValidLoss || i > 0 && run.loss() < runs[i-1].loss() {
			t.Errorf("run %d is %+v, with loss %g", i, run, run.loss())
		}
	}
	readFile(t, folder, "layers2-lr0.001-dropout0", "run.json") // the release's name, so that its searches go on
	if len(losses) != 27 {
		t.Errorf("%d runs have %d different losses", len(runs), len(losses))
	}
	if table := strings.Split(succeed(t, args...), "\n"); !strings.HasSuffix(table[1], runs[0].Run) {
		t.Errorf("a second search starts with %q, want %s", table[1], runs[0].Run)
	}
}
