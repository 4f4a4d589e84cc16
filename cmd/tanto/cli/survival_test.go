package cli

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func unfinishedSaves(run string) []string {
	files, _ := filepath.Glob(filepath.Join(run, ".*[0-9]"))
	return files
}

// Epochs are five steps long, and every second step is saved, so kills fall on both.
func TestAHundredKillsChangeNoBit(t *testing.T) {
	graphs, whole := tinyData(t), t.TempDir()
	flags := []string{"--steps", "23", "--schedule", "cosine", "--warmup", "5", "--checkpoint-every", "2", "--resume"}
	began := time.Now()
	succeed(t, trainTiny(graphs, whole, flags...)...)
	length, random := time.Since(began), rand.New(rand.NewPCG(1, 2))
	kills, whileSaving := 0, 0
	for runs := 0; kills < 100 || whileSaving == 0; runs++ {
		if runs == 2000 {
			t.Fatalf("only %d kills landed, %d of them in a save", kills, whileSaving)
		}
		run := t.TempDir()
		for range 1 + random.IntN(4) {
			_ = os.Remove(filepath.Join(run, "run.json")) // it comes back as the steps begin
			process := subprocess(trainTiny(graphs, run, flags...)...)
			must(t, process.Start())
			if random.IntN(10) > 0 {
				awaitFile(run, "run.json")
			}
			time.Sleep(time.Duration(random.Int64N(int64(length / 2))))
			must(t, process.Process.Kill())
			if err := process.Wait(); process.ProcessState.Exited() {
				must(t, err)
				break
			}
			kills, whileSaving = kills+1, whileSaving+len(unfinishedSaves(run))
		}
		succeed(t, trainTiny(graphs, run, flags...)...)
		wantSameModel(t, run, whole)
		if readFile(t, run, "best.safetensors") != readFile(t, whole, "best.safetensors") || !slices.Equal(logOf(t, run), logOf(t, whole)) || len(unfinishedSaves(run)) > 0 {
			t.Fatalf("the best model or the log differs, or %v is left: %v, want %v", unfinishedSaves(run), logOf(t, run), logOf(t, whole))
		}
	}
	t.Logf("%d kills, %d of them while saving", kills, whileSaving)
}

func TestInterruptsSaveAndExit(t *testing.T) {
	graphs := tinyData(t)
	for _, signal := range []os.Signal{syscall.SIGINT, syscall.SIGTERM} {
		run, whole := t.TempDir(), t.TempDir()
		var messages strings.Builder
		process := subprocess(trainTiny(graphs, run, "--steps", "1000000")...)
		process.Stderr = &messages
		must(t, process.Start())
		awaitFile(run, "best.safetensors")
		must(t, process.Process.Signal(signal))
		_ = process.Wait()
		_, rest, _ := strings.Cut(messages.String(), "stopped and saved at step ")
		steps, _, _ := strings.Cut(rest, " ")
		if process.ProcessState.ExitCode() != 1 || steps == "" {
			t.Fatalf("%v gave %v: %s", signal, process.ProcessState, &messages)
		}
		succeed(t, trainTiny(graphs, whole, "--steps", steps)...)
		wantSameModel(t, run, whole)
	}
}

// A limit on the size of files fails a write part of the way through, as a full disk does.
func TestAFullDiskLeavesTheLastCheckpointWhole(t *testing.T) {
	graphs, run, whole := tinyData(t), t.TempDir(), t.TempDir()
	succeed(t, trainTiny(graphs, whole, "--steps", "30")...)
	succeed(t, trainTiny(graphs, run, "--steps", "10")...)
	model, checkpoint := readFile(t, run, "model.safetensors"), readFile(t, run, "checkpoint.safetensors")
	for _, room := range []int{0, len(model) / 2, (len(model) + len(checkpoint)) / 2} {
		cramped := subprocess()
		cramped.Path, cramped.Args = "/bin/sh", []string{"sh", "-c", `ulimit -f "$0"; exec "$@"`, strconv.Itoa(room / 512), os.Args[0], "train", "-o", run, "--resume", "--steps", "30"}
		wantFailure(t, cramped, "file too large")
		if readFile(t, run, "model.safetensors") != model || readFile(t, run, "checkpoint.safetensors") != checkpoint || len(unfinishedSaves(run)) > 0 {
			t.Fatalf("with room for %d bytes, a file changed or %v is left", room, unfinishedSaves(run))
		}
	}
	succeed(t, "train", "-o", run, "--resume", "--steps", "30")
	wantSameModel(t, run, whole)
}

func TestADivergedRunKeepsItsLastGoodModel(t *testing.T) {
	graphs, file := tinyData(t), writeFile(t, "a.js", unseenBug)
	for _, every := range []string{"0", "1"} {
		run := t.TempDir()
		refuse(t, 1, `keeps the weights of step 0, since step 2, whose batch of epoch 1 holds sample "line-`, trainTiny(graphs, run, "--lr", "1e30", "--checkpoint-every", every)...)
		if len(patchesOf(t, succeed(t, "fix", file+":2", "--model", run, "--json"))) == 0 {
			t.Error("the kept model has no patch")
		}
		refuse(t, 1, "lower --lr", "train", "-o", run, "--resume")
	}
}

func TestPatienceStopsARunAndTheBestModelIsKept(t *testing.T) {
	// Its fixes undo those of the training pairs, so learning soon raises the validation loss.
	swapped := strings.NewReplacer(`"buggy"`, `"fixed"`, `"fixed"`, `"buggy"`).Replace(readFile(t, tinyPairs(t, "g")))
	graphs, run, short := filepath.Join(t.TempDir(), "graphs"), t.TempDir(), t.TempDir()
	succeed(t, "prepare", "--train", tinyPairs(t, "f"), "--valid", writeFile(t, "valid.jsonl", swapped), "-o", graphs)
	output := succeed(t, trainTiny(graphs, run, "--epochs", "100", "--patience", "3")...)
	validated := slices.DeleteFunc(logOf(t, run), func(l logLine) bool { return l.ValidLoss == 0 })
	best := validated[len(validated)-4]
	if !strings.Contains(output, "stopped early") || slices.ContainsFunc(validated, func(l logLine) bool { return l.ValidLoss < best.ValidLoss }) {
		t.Errorf("it printed %s after %v", output, validated)
	}
	succeed(t, trainTiny(graphs, short, "--steps", strconv.Itoa(best.Step))...)
	if readFile(t, run, "best.safetensors") != readFile(t, short, "model.safetensors") {
		t.Errorf("the best model is not that of step %d", best.Step)
	}
	if output := succeed(t, "train", "-o", run, "--resume"); !strings.Contains(output, "; 0 taken now") {
		t.Errorf("resumed, it printed %s", output)
	}
}

func TestARunStartsFromAnothersRecord(t *testing.T) {
	graphs, first, second := tinyData(t), t.TempDir(), t.TempDir()
	succeed(t, "train", graphs, "-o", first, "--init", tinyModel(t), "--steps", "7", "--seed", "4", "--accumulate", "2", "--precision", "bf16")
	succeed(t, "train", "--from", first, "-o", second)
	wantSameModel(t, second, first)

	record, moved, other := readFile(t, first, "run.json"), filepath.Join(t.TempDir(), "moved"), filepath.Join(t.TempDir(), "other")
	must(t, exec.Command("mv", graphs, moved).Run())
	succeed(t, "train", moved, "--from", writeFile(t, "my run.json", "\uFEFF"+strings.ReplaceAll(record, "\n", "\r\n")), "-o", second, "--overwrite")
	wantSameModel(t, second, first)

	succeed(t, "prepare", "--train", tinyPairs(t, "h"), "-o", other)
	refuse(t, 1, "the record is of training data with hash", "train", other, "--from", first, "-o", t.TempDir())
	for cause, change := range map[string][2]string{`unknown field "sed"`: {`"seed"`, `"sed"`}, "format version 2": {`"tanto_version": 1`, `"tanto_version": 2`}} {
		refuse(t, 1, cause, "train", "--from", writeFile(t, "run.json", strings.Replace(record, change[0], change[1], 1)), "-o", t.TempDir())
	}
}
