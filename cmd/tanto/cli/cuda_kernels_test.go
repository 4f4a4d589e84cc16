//go:build cuda

package cli

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
)

func TestCUDAFallsBackFromTensorCoresThatAreWrong(t *testing.T) {
	graphs, weights := tinyData(t), map[string]string{}
	train := func(gpu string) result {
		run := t.TempDir()
		got := emulated(t, gpu, bothLibraries, trainTiny(graphs, run, "--device", "cuda", "--precision", "bf16", "--steps", "2")...)
		if got.status == 0 {
			weights[gpu] = readFile(t, filepath.Join(run, "model.safetensors"))
		}
		return got
	}
	const warning = "its tensor cores gave a wrong product"
	if got := train(""); got.status != 0 || strings.Contains(got.stderr, warning) {
		t.Errorf("on a sound GPU, train = %+v", got)
	}
	if got := train("faulty"); got.status != 0 || !strings.Contains(got.stderr, warning) {
		t.Errorf("on a faulty GPU, train = %+v", got)
	}
	t.Setenv("TANTO_CUDA_PRODUCTS", "cublas")
	if got := train("four"); got.status != 0 || weights["four"] != weights["faulty"] || weights["four"] == weights[""] {
		t.Errorf("the fallback's weights are not those of cuBLAS alone: %+v", got)
	}
	t.Setenv("TANTO_CUDA_PRODUCTS", "fast")
	if got := train(""); got.status != 1 || !strings.Contains(got.stderr, "it must be cublas, or unset") {
		t.Errorf("with an unknown choice, train = %+v", got)
	}
}

// A small step takes as long as its launches, so a fusion that is lost shows here first.
func TestCUDAStepInBF16HasFewLaunches(t *testing.T) {
	for _, size := range [][2]string{{"katana", "10"}, {"katana", "512"}, {"tanto", "32"}, {"tanto", "512"}} {
		got := emulated(t, "idle", bothLibraries, "bench", "--device", "cuda", "--precision", "bf16", "--model", size[0], "--batch", size[1], "--nodes", "72", "--time", "1ms", "--json")
		var measured struct {
			Launches int `json:"launches_per_step"`
		}
		if err := json.Unmarshal([]byte(got.stdout), &measured); err != nil || measured.Launches == 0 || measured.Launches > 180 {
			t.Errorf("%s: bench = %+v, want at most 180 launches", size, got)
		}
	}
}
