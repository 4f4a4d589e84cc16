package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tanto-repair/tanto/engine"
)

func TestValuesAndGradientsArePyGs(t *testing.T) {
	peer, folder := python(t, "TANTO_PEER_PYTHON"), t.TempDir()
	var cases []map[string]any
	var checks []func()
	for task, write := range tasks {
		data := t.TempDir()
		write(t, data)
		graphs := filepath.Join(data, "train.arrow")
		for _, model := range []string{"gcn", "gatv2", "gin", "typed"} {
			// A few steps first, so that no bias is still zero.
			start := train(t, model, data)
			step, rewritten := filepath.Join(folder, model+task), filepath.Join(folder, model+task+".arrow")
			tanto(t, "train", data, "-o", step, "--init", start, "--steps", "1", "--batch", "100", "--dropout", "0", "--weight-decay", "0", "--device", device)
			cases = append(cases, map[string]any{
				"model": model, "graphs": graphs, "rewritten": rewritten, "predictions": predict(t, start, graphs),
				"weights": filepath.Join(start, "model.safetensors"), "checkpoint": filepath.Join(step, "checkpoint.safetensors"),
			})
			checks = append(checks, func() {
				if got, want := eval(t, start, rewritten), eval(t, start, graphs); got.Samples != want.Samples || *got.Loss != *want.Loss {
					t.Errorf("%s scores %+v on the graphs that write_pyg.py wrote, and %+v on the originals", model, got, want)
				}
			})
		}
	}
	text, err := json.Marshal(cases)
	must(t, err)
	reference := command(peer, "testdata/reference.py")
	reference.Env, reference.Stdin = append(reference.Env, "PYTHONPATH=."), bytes.NewReader(text)
	outputOf(t, reference)
	for _, check := range checks {
		check()
	}
}

func TestModelsLearnAndEvalAgreesWithPredict(t *testing.T) {
	if device != "cpu" {
		t.Skip("skipped: too slow under emulation")
	}
	forEachCase(t, func(t *testing.T, model, data, testFile string) {
		run := train(t, model, data, "--steps", "60", "--layers", "2", "--dropout", "0.1", "--lr", "0.02")
		if scores := eval(t, run, testFile); scores.Accuracy < 0.6 {
			t.Errorf("the accuracy is %g, and guessing gives a third", scores.Accuracy)
		}
	})
	data := t.TempDir()
	testFile, right, loss := tasks["labelled graphs"](t, data), 0.0, 0.0
	run := train(t, "gin", data)
	for i, p := range predict(t, run, testFile) {
		if loss -= math.Log(float64(p.Graph.Probabilities[i%classes])); p.Graph.Label == i%classes {
			right++
		}
		if p.ID != fmt.Sprint("test", i) || p.Row != i {
			t.Errorf("prediction %d is of %q, row %d", i, p.ID, p.Row)
		}
	}
	scores := eval(t, run, testFile)
	wantClose(t, "samples, accuracy and loss", []float64{float64(scores.Samples), scores.Accuracy, *scores.Loss},
		[]float64{graphsInSplit, right / graphsInSplit, loss / graphsInSplit}, 1e-6)
}

func TestEachMaskHasItsOwnUse(t *testing.T) {
	graph := tasks["one graph with masks"](t, t.TempDir())
	run := train(t, "gcn", graph, "--steps", "1", "--dropout", "0", "--lr", "1e-30")
	onTrain, onValid, onTest := eval(t, run, graph, "--split", "train"), eval(t, run, graph, "--split", "valid"), eval(t, run, graph)
	wantClose(t, "logged losses", losses(t, run), []float64{*onTrain.Loss, *onValid.Loss}, 1e-6)
	if onTest.Samples != 30 || *onTest.Loss == *onTrain.Loss || *onTest.Loss == *onValid.Loss {
		t.Errorf("the test split has %d labels and loss %g; training has %g, and validation %g", onTest.Samples, *onTest.Loss, *onTrain.Loss, *onValid.Loss)
	}
}

func TestResumingIsExact(t *testing.T) {
	forEachCase(t, func(t *testing.T, model, data, _ string) {
		whole, parts := train(t, model, data), train(t, model, data, "--steps", "2")
		tanto(t, "train", "-o", parts, "--resume", "--steps", "6", "--device", device, "--threads", "2")
		if !bytes.Equal(read(t, whole, "model.safetensors"), read(t, parts, "model.safetensors")) {
			t.Error("the resumed run has other weights")
		}
	})
}

func TestBF16FollowsFP32(t *testing.T) {
	forEachCase(t, func(t *testing.T, model, data, _ string) {
		want := losses(t, train(t, model, data, "--device", "cpu", "--steps", "3"))
		rounded := losses(t, train(t, model, data, "--device", "cpu", "--steps", "3", "--precision", "bf16"))
		if wantClose(t, "losses", rounded, want, 0.05); slices.Equal(rounded, want) {
			t.Error("bf16 rounds nothing")
		}
	})
}

// Only a GPU pads its batches, so this also shows that padding changes nothing.
func TestAGPUFollowsTheCPU(t *testing.T) {
	if device == "cpu" {
		t.Skip("skipped: run make test-cuda")
	}
	forEachCase(t, func(t *testing.T, model, data, _ string) {
		compare := func(precision string, tolerance float64) {
			want := losses(t, train(t, model, data, "--steps", "3", "--precision", precision, "--device", "cpu"))
			wantClose(t, precision, losses(t, train(t, model, data, "--steps", "3", "--precision", precision)), want, tolerance)
		}
		compare("fp32", 1e-4)
		t.Setenv("TANTO_CPU_ROUNDING", "gpu") // a GPU also stores activations as bfloat16
		compare("bf16", 1e-2)
	})
}

func TestRanksShareTheBatches(t *testing.T) {
	if _, err := exec.LookPath("mpirun"); err != nil || device != "cpu" {
		t.Skip("skipped: this needs mpirun, and the CPU")
	}
	// With one graph, the second rank has nothing to do.
	for model, task := range map[string]string{"gcn": "one graph with masks", "gatv2": "graphs of labelled nodes", "gin": "labelled graphs"} {
		data, run := t.TempDir(), t.TempDir()
		tasks[task](t, data)
		launch := []string{"--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--mca", "pml", "ob1", "--mca", "btl", "self,vader", "-n", "2", os.Args[0]}
		outputOf(t, command("mpirun", append(launch, trainArgs(model, data, run)...)...))
		if wantClose(t, model, losses(t, run), losses(t, train(t, model, data)), 1e-4); !bytes.Contains(read(t, run, "metrics.jsonl"), []byte(`"ranks":2`)) {
			t.Errorf("%s did not run on two ranks", model)
		}
	}
}

func TestReportsAndSafetensors(t *testing.T) {
	data := t.TempDir()
	testFile := tasks["labelled graphs"](t, data)
	run, page, exported := train(t, "gatv2", data), filepath.Join(data, "report.html"), filepath.Join(data, "exported.safetensors")
	tanto(t, "report", run, "-o", page)
	if html := read(t, page); !bytes.Contains(html, []byte("gatv2")) || !bytes.Contains(html, []byte("<svg")) {
		t.Error("the report lacks the model's name, or its charts")
	}
	tanto(t, "export", run, "--format", "safetensors", "-o", exported)
	wantClose(t, "the export's predictions", logProbabilities(predict(t, exported, testFile)), logProbabilities(predict(t, run, testFile)), 0)
}

func logProbabilities(predictions []engine.GraphPrediction) (all []float64) {
	for _, p := range predictions {
		if p.Graph != nil {
			p.Nodes = append(p.Nodes, *p.Graph)
		}
		for _, node := range p.Nodes {
			for _, probability := range node.Probabilities {
				all = append(all, math.Log(float64(probability)))
			}
		}
	}
	return all
}

// onnxRuntime answers each line, which has an export's path and its inputs, with the logits.
const onnxRuntime = `
import json, sys, numpy as np, onnx, onnxruntime
for line in sys.stdin:
    path, inputs = json.loads(line)
    onnx.checker.check_model(path, full_check=True)
    inputs = {t["name"]: np.array(t["data"], {"INT32": "i4", "FP32": "f4"}[t["datatype"]]).reshape(t["shape"]) for t in inputs}
    print(json.dumps(onnxruntime.InferenceSession(path).run(["logits"], inputs)[0].flatten().tolist()), flush=True)
`

func TestONNXRuntimeGivesTheSamePredictions(t *testing.T) {
	runtime := command(python(t, "TANTO_PYTHON"), "-c", onnxRuntime)
	runtime.Stderr = os.Stderr
	requests, err := runtime.StdinPipe()
	must(t, err)
	pipe, err := runtime.StdoutPipe()
	must(t, err)
	must(t, runtime.Start())
	answers := json.NewDecoder(bufio.NewReader(pipe))
	forEachCase(t, func(t *testing.T, model, data, testFile string) {
		run, exported := train(t, model, data), filepath.Join(t.TempDir(), "model.onnx")
		tanto(t, "export", run, "--format", "onnx", "-o", exported)
		external, err := engine.OpenExternalGraphModel(exported, func(inputs []engine.Input, _ []string) ([]engine.Output, error) {
			must(t, json.NewEncoder(requests).Encode([]any{exported, inputs}))
			logits := engine.Output{Name: "logits"}
			must(t, answers.Decode(&logits.Data))
			return []engine.Output{logits}, nil
		})
		must(t, err)
		defer external.Close()
		var got []engine.GraphPrediction
		for p, err := range external.Predict(testFile, engine.Search{}) {
			must(t, err)
			got = append(got, p)
		}
		wantClose(t, "log-probabilities", logProbabilities(got), logProbabilities(predict(t, run, testFile)), 2e-5)
	})
	must(t, requests.Close())
	must(t, runtime.Wait())
}
