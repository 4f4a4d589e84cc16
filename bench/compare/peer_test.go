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

func TestPyTorchAgreesOnlyWithTheCasesWeights(t *testing.T) {
	python := os.Getenv("TANTO_PEER_PYTHON")
	if python == "" {
		t.Skip("skipped: set TANTO_PEER_PYTHON to a Python that has the peer's packages")
	}
	folder, options := t.TempDir(), engine.DefaultOptions("katana")
	// Some batches lack an addition, and the last of an epoch is short.
	options.Width, options.Layers, options.Values, options.Batch = 16, 2, 50, 6
	must(t, peercase.Write(folder, data.Generate(20, 20, 1), options, nil))
	check := func() (string, error) {
		cmd := exec.Command(python, "../pytorch/peer.py", "check", folder)
		cmd.Env = peerEnvironment("eager")
		output, err := cmd.CombinedOutput()
		return string(output), err
	}
	if output, err := check(); err != nil || !strings.Contains(output, `"update"`) {
		t.Fatalf("the check gave %v:\n%s", err, output)
	}
	perturb(t, filepath.Join(folder, peercase.StartRun, "model.safetensors"), "encoder.layers.1.merge.weight")
	if output, err := check(); err == nil || !strings.Contains(output, "disagrees") {
		t.Errorf("with a changed weight, the check gave %v:\n%s", err, output)
	}
}
