package main

import (
	"encoding/binary"
	"math"
	"os"
	"os/exec"
	"path/filepath"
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
	wantAgreement(t, python, folder, "encoder.layers.1.merge.weight")
}

// wantAgreement checks each form of the model, and also wants each to fail once a tensor is changed.
func wantAgreement(t *testing.T, python, folder, tensor string) {
	check := func() (string, error) {
		cmd := exec.Command(python, "../pytorch/peer.py", "check", folder, "--forms", "cpu", "bag", "scatter")
		cmd.Env = peerEnvironment("eager")
		output, err := cmd.CombinedOutput()
		return string(output), err
	}
	if output, err := check(); err != nil || strings.Count(output, `"update"`) != 3 {
		t.Fatalf("the check gave %v:\n%s", err, output)
	}
	perturb(t, filepath.Join(folder, peercase.StartRun, "model.safetensors"), tensor)
	if output, err := check(); err == nil || strings.Count(output, "disagrees") != 3 {
		t.Errorf("with a changed weight, the check gave %v:\n%s", err, output)
	}
}

func wantAgreementOnSources(t *testing.T, options engine.Options, tensor string) {
	python, folder := peerPython(t), t.TempDir()
	must(t, data.WriteSample(folder))
	prepared := data.PrepareOptions{Train: []string{filepath.Join(folder, "valid.jsonl")}, Folder: filepath.Join(folder, "data"), NoGraphs: true, Context: data.Single}
	_, err := data.Prepare(t.Context(), prepared)
	must(t, err)
	set, err := engine.ReadData(options.Model, prepared.Folder)
	must(t, err)
	must(t, peercase.WriteBatches(folder, set, options, nil))
	wantAgreement(t, python, folder, tensor)
}

func TestPyTorchAgreesOnALineModel(t *testing.T) {
	options := engine.DefaultOptions("edits-context")
	options.Width, options.Layers, options.Values, options.Batch, options.Rows = 64, 1, 300, 4, 100
	wantAgreementOnSources(t, options, "decoder.layers.0.memory.output.weight")
}

func TestPyTorchAgreesOnTanto(t *testing.T) {
	options := engine.DefaultOptions("tanto")
	options.Width, options.Layers, options.Values, options.Batch, options.Rows = 64, 1, 300, 6, 30
	wantAgreementOnSources(t, options, "encoder.layers.0.attention.kinds.weight")
}
