package cli

import (
	"math"
	"strings"
	"testing"
)

type deviceChoice struct{ Selected, Name, Reason string }

func TestDevicesSaysWhy(t *testing.T) {
	got := decodeLines[deviceChoice](t, succeed(t, "devices", "--json"))[0]
	if got.Reason == "" || got.Selected != "cpu" && got.Selected != "cuda" {
		t.Fatalf("the choice is %+v", got)
	}
	if got.Selected == "cpu" {
		refuse(t, 1, got.Reason, "train", "-o", t.TempDir(), "--device", "cuda")
	}
}

func TestACPUPathCanBeForced(t *testing.T) {
	t.Setenv(cpuPathVariable, "portable")
	if got := succeed(t, "devices", "--device", "cpu", "--threads", "3"); !strings.Contains(got, "portable, 3 threads") {
		t.Errorf("devices printed %q", got)
	}
	t.Setenv(cpuPathVariable, "mmx")
	refuse(t, 1, `no kernel path "mmx"`, "devices", "--device", "cpu")
}

func TestBenchCountsGraphsAndNodes(t *testing.T) {
	got := decodeLines[map[string]any](t, succeed(t, "bench", "--device", "cpu", "--precision", "fp32", "--batch", "2", "--nodes", "30", "--time", "0", "--json"))[0]
	graphs, nodes, seconds := got["graphs_per_second"].(float64), got["nodes_per_second"].(float64), got["seconds"].(float64)
	if !(math.Abs(nodes/graphs-30) < 1e-9 && math.Abs(graphs*seconds-2*got["steps"].(float64)) < 1e-9) {
		t.Errorf("the result is %v", got)
	}
	refuse(t, 2, "--nodes", "bench", "--nodes", "1")
}
