package main

import (
	"encoding/binary"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nlpodyssey/safetensors"

	"github.com/tanto-repair/tanto/bench/internal/peercase"
	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
)

// perturb changes the first weight of a tensor in a safetensors file.
func perturb(t *testing.T, path, name string) {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	headerBytes, metadata, err := safetensors.ReadMetadata(content)
	must(t, err)
	weight := content[8+headerBytes+metadata.Tensors()[name].DataOffsets[0]:]
	binary.LittleEndian.PutUint32(weight, math.Float32bits(math.Float32frombits(binary.LittleEndian.Uint32(weight))+0.05))
	must(t, os.WriteFile(path, content, 0o666))
}

func peerPython(t *testing.T) string {
	python := os.Getenv("TANTO_PEER_PYTHON")
	if python == "" {
		t.Skip("skipped: set TANTO_PEER_PYTHON to a Python that has the peer's packages")
	}
	return python
}

func TestPyTorchAgreesOnKatana(t *testing.T) {
	python, folder, options := peerPython(t), t.TempDir(), engine.DefaultOptions("katana")
	// Some batches lack an addition, and the last of an epoch is short.
	options.Width, options.Layers, options.Values, options.Batch = 16, 2, 50, 6
	must(t, peercase.Write(folder, data.Generate(20, 20, 1), options, nil))
	wantAgreement(t, python, map[string]string{folder: "encoder.layers.1.merge.weight"})
}

// wantAgreement checks each form of the model in each case's folder, and also wants each to fail once its tensor is changed.
// The cases share their processes, since PyTorch takes longer to load than to check one.
func wantAgreement(t *testing.T, python string, tensors map[string]string) {
	forms := []string{"cpu", "bag", "scatter"}
	check := func() (string, error) {
		cmd := exec.Command(python, slices.Concat([]string{"../pytorch/peer.py", "check"}, slices.Sorted(maps.Keys(tensors)), []string{"--forms"}, forms)...)
		cmd.Env = peerEnvironment("eager")
		output, err := cmd.CombinedOutput()
		return string(output), err
	}
	if output, err := check(); err != nil || strings.Count(output, `"update"`) != len(forms)*len(tensors) {
		t.Fatalf("the check gave %v:\n%s", err, output)
	}
	for folder, tensor := range tensors {
		perturb(t, filepath.Join(folder, peercase.StartRun, "model.safetensors"), tensor)
	}
	if output, err := check(); err == nil || strings.Count(output, "disagrees") != len(forms)*len(tensors) {
		t.Errorf("with a changed weight, the check gave %v:\n%s", err, output)
	}
}

// caseOnSources writes one from the sample, and returns its folder.
func caseOnSources(t *testing.T, options engine.Options) string {
	folder := t.TempDir()
	must(t, data.WriteSample(folder))
	prepared := data.PrepareOptions{Train: []string{filepath.Join(folder, "valid.jsonl")}, Folder: filepath.Join(folder, "data"), NoGraphs: true, Context: data.Single}
	_, err := data.Prepare(t.Context(), prepared)
	must(t, err)
	set, err := engine.ReadData(options.Model, prepared.Folder)
	must(t, err)
	must(t, peercase.WriteBatches(folder, set, options, nil))
	return folder
}

func TestPyTorchAgreesOnALineModel(t *testing.T) {
	options := engine.DefaultOptions("edits-context")
	options.Width, options.Layers, options.Values, options.Batch, options.Rows = 64, 1, 300, 4, 100
	wantAgreement(t, peerPython(t), map[string]string{caseOnSources(t, options): "decoder.layers.0.memory.output.weight"})
}

// The sizes all differ, so that no matrix could be taken for another. The vocabulary leaves tokens to abstract and to copy.
func TestPyTorchAgreesOnTheBaselines(t *testing.T) {
	python, tensors := peerPython(t), map[string]string{}
	for _, tc := range []struct{ model, sizes, tensor string }{
		{"tufano", "embedding=12,attention=20,decoder-layers=2", "output.bias"},
		{"sequencer", "embedding=12", "gate.bias"},
		{"coconut", "embedding=12,kernel=4,decoder-width=20,decoder-kernel=3,output=24", "attentions.1.output.bias"},
	} {
		options := engine.DefaultOptions(tc.model)
		options.Width, options.Layers, options.Sizes, options.Values, options.Batch = 16, 2, tc.sizes, 256, 4
		options.MaxLine, options.Rows = 30, 60
		tensors[caseOnSources(t, options)] = tc.tensor
	}
	wantAgreement(t, python, tensors)
}

func TestPyTorchAgreesOnTanto(t *testing.T) {
	options := engine.DefaultOptions("tanto")
	options.Width, options.Layers, options.Values, options.Batch, options.Rows = 64, 1, 300, 6, 30
	wantAgreement(t, peerPython(t), map[string]string{caseOnSources(t, options): "encoder.layers.0.attention.kinds.weight"})
}
