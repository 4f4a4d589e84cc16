package cli

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tanto-repair/tanto/engine"
)

// A limit that has already passed allows exactly one step, so nothing here depends on the machine's speed.
func TestSpellsEndAsAnUnbrokenRun(t *testing.T) {
	graphs, whole, parts := tinyData(t), t.TempDir(), filepath.Join(t.TempDir(), "Ann's run")
	flags := []string{"--steps", "6", "--optimizer", "muon", "--average", "0.5", "--schedule", "wsd", "--resume", "--time-limit"}
	if output := succeed(t, trainTiny(graphs, whole, append(flags, "1h")...)...); !strings.Contains(output, "is trained for 6 steps") {
		t.Errorf("with time to spare, it printed %s", output)
	}
	for spell := 1; spell <= 6; spell++ {
		got := tanto(trainTiny(graphs, parts, append(flags, "1ns")...)...)
		paused := strings.Contains(got.stdout, `/Ann'\''s run' --resume --time-limit 1ns`)
		if got.status != 0 || paused != (spell < 6) || !strings.Contains(got.stdout, "1 taken now") || !strings.Contains(got.stderr, "more than the --time-limit") {
			t.Fatalf("spell %d gives %+v", spell, got)
		}
	}
	wantSameModel(t, parts, whole)
	wantSameLosses(t, parts, whole)
	refuse(t, 2, "--time-limit must be positive", trainTiny(graphs, whole, "--time-limit", "0s")...)
}

func TestAllRanksPauseAtOneStep(t *testing.T) {
	graphs, whole, parts := tinyData(t), t.TempDir(), t.TempDir()
	outputOf(t, mpirun(t, 2, "", rankedRun(graphs, whole, "muon")...))
	if output := outputOf(t, mpirun(t, 2, "", rankedRun(graphs, parts, "muon", "--time-limit", "1ns")...)); strings.Count(output, "paused for the time limit at step 1 of 6") != 1 {
		t.Errorf("the ranks printed %s", output)
	}
	outputOf(t, mpirun(t, 2, "", "train", "-o", parts, "--resume"))
	wantSameModel(t, parts, whole)
}

func TestFlagsOverrideAPreset(t *testing.T) {
	prepared := tinyData(t)
	for name, change := range tantoPresets {
		run, want := t.TempDir(), engine.DefaultOptions(engine.DefaultModel)
		change(&want)
		want.Width, want.Batch, want.Steps, want.Epochs = 16, 4, 1, 0
		succeed(t, "train", prepared, "-o", run, "--preset", name, "--width", "16", "--batch", "4", "--steps", "1", "--threads", "1")
		if recipe, err := engine.ReadRecipe(run); err != nil || recipe.Options != want {
			t.Errorf("%s gives %+v (%v), want %+v", name, recipe, err, want)
		}
	}
	refuse(t, 2, "is for --model tanto", trainTiny(prepared, t.TempDir(), "--preset", "large")...)
	refuse(t, 2, "builtin, large, paper", "train", "-o", t.TempDir(), "--preset", "huge")
}

func TestAKilledRunOnTheSampleLeavesNoTemporaryFolder(t *testing.T) {
	run, temporary := t.TempDir(), t.TempDir()
	process := subprocess("train", "-o", run, "--width", "16", "--layers", "1", "--steps", "1000000", "--threads", "1")
	process.Env, process.SysProcAttr = append(process.Env, "TMPDIR="+temporary), &syscall.SysProcAttr{Setpgid: true}
	must(t, process.Start())
	waitFor := func(pattern string, exists bool) {
		for end := time.Now().Add(time.Minute); time.Now().Before(end); time.Sleep(5 * time.Millisecond) {
			if found, _ := filepath.Glob(filepath.Join(temporary, pattern)); len(found) > 0 == exists {
				return
			}
		}
		left, _ := os.ReadDir(temporary)
		t.Errorf("the temporary folder holds %v", left)
	}
	waitFor("*/train.jsonl", true)
	must(t, syscall.Kill(-process.Process.Pid, syscall.SIGKILL))
	_ = process.Wait()
	waitFor("*", false)
}
