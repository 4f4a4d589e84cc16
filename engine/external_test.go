package engine

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/kernels"
	"github.com/tanto-repair/tanto/slicer"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// bugsAndModels returns bugs, real ones if TANTO_REAL_BUGS names a pairs file, and a model of each graph network.
func bugsAndModels(t *testing.T, count int) (device *kernels.Device, bugs []data.Pair, models map[string]string) {
	device, err := kernels.Open(kernels.Options{Device: "cpu", Threads: 1})
	must(t, err)
	t.Cleanup(func() { must(t, device.Close()) })
	folder := t.TempDir()
	must(t, data.WriteSample(folder))
	for pair, err := range data.ReadPairs(cmp.Or(os.Getenv("TANTO_REAL_BUGS"), filepath.Join(folder, "train.jsonl"))) {
		must(t, err)
		if change := pair.LineChange(); change.Line > 0 && len(change.Code.Words(change.Line)) > 0 {
			bugs = append(bugs, change.Pair)
		}
		if len(bugs) == count {
			break
		}
	}
	graphs := data.PrepareOptions{Train: []string{filepath.Join(folder, "valid.jsonl")}, Folder: filepath.Join(folder, "graphs"), Context: data.Dual, MaxNodes: data.DefaultMaxNodes}
	_, err = data.Prepare(context.Background(), graphs)
	must(t, err)
	set, err := ReadData("katana", graphs.Folder)
	must(t, err)
	run := Run{Recipe: Recipe{Options: DefaultOptions("katana")}, Folder: filepath.Join(folder, "katana")}
	run.Options.Width, run.Options.Layers, run.Options.Steps = 32, 2, 40
	_, err = Train(context.Background(), device, set, run)
	must(t, err)
	return device, bugs, map[string]string{"tanto": BuiltIn, "katana": run.Folder}
}

func fixBug(model *Model, bug data.Pair, search Search) ([]Patch, error) {
	return model.Fix(slicer.JavaScript, []byte(bug.Buggy), bug.Line, search)
}

func TestAnAnswerDoesNotDependOnItsNeighboursInABatch(t *testing.T) {
	device, bugs, models := bugsAndModels(t, 24)
	for name, path := range models {
		wantTheSameInCompany(t, device, name, path, bugs, Search{})
	}
}

func TestABaselinesAnswerDoesNotDependOnItsNeighbours(t *testing.T) {
	device, err := kernels.Open(kernels.Options{Device: "cpu", Threads: 1})
	must(t, err)
	defer device.Close()
	folder := goldenData(t)
	var bugs []data.Pair
	for change, err := range data.LineChanges(data.ReadChanges(folder, "train")) {
		must(t, err)
		bugs = append(bugs, change.Pair)
	}
	for _, name := range []string{"tufano", "sequencer", "coconut"} {
		set, err := ReadData(name, folder)
		must(t, err)
		defer set.Close()
		run := Run{Recipe: Recipe{Options: DefaultOptions(name)}, Folder: t.TempDir()}
		o := &run.Options
		o.Width, o.Layers, o.Batch, o.Steps, o.Epochs, o.Warmup, o.Rate = 32, 1, 8, 60, 0, 0, 0.02
		_, err = Train(t.Context(), device, set, run)
		must(t, err)
		if answers := wantTheSameInCompany(t, device, name, run.Folder, bugs[:8], Search{Beam: 6, Raw: true}); len(slices.Concat(answers...)) == 0 {
			t.Errorf("%s gives no patches to compare", name)
		}
	}
}

// wantTheSameInCompany fixes the bugs one by one, and then all at once until they have shared a batch. It returns the answers.
func wantTheSameInCompany(t *testing.T, device *kernels.Device, name, path string, bugs []data.Pair, search Search) [][]Patch {
	model, err := Load(device, path)
	must(t, err)
	defer model.Close()
	alone := make([][]Patch, len(bugs))
	for i, bug := range bugs {
		alone[i], err = fixBug(model, bug, search)
		must(t, err)
	}
	for tries, batches, parts := 0, int64(0), int64(0); parts <= batches; batches, parts = model.Batches() {
		tries++
		if tries > 100 {
			t.Fatalf("%s: no searches ever shared a batch", name)
		}
		var group sync.WaitGroup
		for i, bug := range bugs {
			group.Go(func() {
				if together, err := fixBug(model, bug, search); err != nil || !slices.Equal(together, alone[i]) {
					t.Errorf("%s gives %v (%v) in company, and %v alone", name, together, err, alone[i])
				}
			})
		}
		group.Wait()
	}
	return alone
}

// onnxRuntime checks an export, and then answers each line of inputs with the bytes of its outputs.
const onnxRuntime = `
import json, sys, numpy as np, onnx, onnxruntime
onnx.checker.check_model(sys.argv[1], full_check=True)
assert [(o.domain, o.version) for o in onnx.load(sys.argv[1]).opset_import] == [("", 18)]
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
network = onnxruntime.InferenceSession(sys.argv[1], options)
for line in sys.stdin:
    inputs, wanted = json.loads(line)
    inputs = {t["name"]: np.array(t["data"], {"INT32": "i4", "FP32": "f4"}[t["datatype"]]).reshape(t["shape"]) for t in inputs}
    for output in network.run(wanted, inputs):
        sys.stdout.buffer.write(np.int32(output.size).tobytes() + output.tobytes())
    sys.stdout.flush()
`

func startONNXRuntime(t *testing.T, python, path string) func([]Input, []string) ([]Output, error) {
	process := exec.Command(python, "-c", onnxRuntime, path)
	process.Stderr = os.Stderr
	in, err := process.StdinPipe()
	must(t, err)
	pipe, err := process.StdoutPipe()
	must(t, err)
	must(t, process.Start())
	t.Cleanup(func() {
		must(t, in.Close())
		must(t, process.Wait())
	})
	out := bufio.NewReader(pipe)
	return func(inputs []Input, wanted []string) (outputs []Output, err error) {
		must(t, json.NewEncoder(in).Encode([]any{inputs, wanted}))
		for _, name := range wanted {
			var count int32
			must(t, binary.Read(out, binary.LittleEndian, &count))
			outputs = append(outputs, Output{Name: name, Data: make([]float32, count)})
			must(t, binary.Read(out, binary.LittleEndian, program.Bytes(outputs[len(outputs)-1].Data)))
		}
		return outputs, nil
	}
}

func TestONNXRuntimeReproducesScoresAndPatches(t *testing.T) {
	python := os.Getenv("TANTO_PYTHON")
	if python == "" {
		t.Skip("skipped: set TANTO_PYTHON to a Python with onnx and onnxruntime")
	}
	device, bugs, models := bugsAndModels(t, 100)
	for name, path := range models {
		exported := filepath.Join(t.TempDir(), "model.onnx")
		must(t, Export(path, exported, ExportOptions{ONNX: true}))
		ours, err := Load(device, path)
		must(t, err)
		defer ours.Close()
		theirs, err := OpenExternal(exported, startONNXRuntime(t, python, exported))
		must(t, err)
		defer theirs.Close()
		// The checks on patches may refuse all of a line's, which would leave nothing to compare.
		worst, raw := 0.0, Search{Raw: true}
		for _, bug := range bugs {
			want, err := fixBug(ours, bug, raw)
			must(t, err)
			got, err := fixBug(theirs, bug, raw)
			must(t, err)
			if len(got) != len(want) || got[0].Patch != want[0].Patch {
				t.Fatalf("%s, %s: ONNX Runtime gives %v, and we give %v", name, bug.ID, got, want)
			}
			// Logarithms hold small scores to the same standard as large ones.
			for i := range want {
				worst = max(worst, math.Abs(math.Log(got[i].Score/want[i].Score)))
			}
		}
		t.Logf("%s: the logarithms of the scores for %d bugs differ by at most %.2g", name, len(bugs), worst)
		if !(worst <= 1e-4) {
			t.Fail()
		}
	}
}
