package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v16/arrow"
	"github.com/apache/arrow/go/v16/arrow/array"
	"github.com/apache/arrow/go/v16/arrow/ipc"
	"github.com/apache/arrow/go/v16/arrow/memory"

	"github.com/tanto-repair/tanto/engine"
)

// The test binary doubles as the program.
func TestMain(m *testing.M) {
	if os.Getenv("TANTO_TEST_MAIN") != "" {
		main()
	}
	os.Exit(m.Run())
}

// device is the back end under test. `make test-cuda` chooses the emulated GPU.
var device = cmp.Or(os.Getenv("TANTO_TEST_DEVICE"), "cpu")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func command(name string, args ...string) *exec.Cmd {
	process := exec.Command(name, args...)
	process.Env = append(os.Environ(), "TANTO_TEST_MAIN=1", "PYTHONDONTWRITEBYTECODE=1")
	return process
}

func outputOf(t *testing.T, process *exec.Cmd) []byte {
	t.Helper()
	var stderr bytes.Buffer
	process.Stderr = &stderr
	output, err := process.Output()
	if err != nil {
		t.Fatalf("%.200s: %v: %s", process, err, &stderr)
	}
	return output
}

func tanto(t *testing.T, args ...string) []byte {
	t.Helper()
	return outputOf(t, command(os.Args[0], args...))
}

func python(t *testing.T, variable string) string {
	if os.Getenv(variable) == "" {
		t.Skipf("skipped: %s is not set; make test sets it", variable)
	}
	return os.Getenv(variable)
}

func decodeLines[T any](t *testing.T, text []byte) (values []T) {
	t.Helper()
	for line := range bytes.Lines(text) {
		values = append(values, *new(T))
		must(t, json.Unmarshal(line, &values[len(values)-1]))
	}
	return values
}

func read(t *testing.T, path ...string) []byte {
	content, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return content
}

// testdata/reference.py has the same sizes.
const features, edgeFeatures, edgeTypes, classes = 11, 2, 10, 3

// trainArgs are the arguments of a short run of a small network. Later flags replace earlier ones.
func trainArgs(name, data, run string, more ...string) []string {
	return append([]string{
		"train", data, "-o", run, "--model", name, "--width", "8", "--layers", "3", "--batch", "5", "--steps", "6", "--device", device, "--threads", "1",
	}, more...)
}

func train(t *testing.T, name, data string, more ...string) (run string) {
	t.Helper()
	run = t.TempDir()
	tanto(t, trainArgs(name, data, run, more...)...)
	return run
}

func predict(t *testing.T, model, graphs string) []engine.GraphPrediction {
	return decodeLines[engine.GraphPrediction](t, tanto(t, "predict", graphs, "--model", model, "--device", device, "--json"))
}

func eval(t *testing.T, model, graphs string, more ...string) engine.GraphScores {
	return decodeLines[engine.GraphScores](t, tanto(t, append([]string{"eval", graphs, "--model", model, "--device", device, "--json"}, more...)...))[0]
}

// losses lists each training and validation loss in a run's log.
func losses(t *testing.T, run string) (all []float64) {
	for _, line := range decodeLines[map[string]float64](t, read(t, run, "metrics.jsonl")) {
		all = append(all, line["loss"], line["valid_loss"])
	}
	return all
}

func wantClose(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("%s: got %d values, want %d", what, len(got), len(want))
	}
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= tolerance*max(1, math.Abs(want[i]))) {
			t.Fatalf("%s: value %d is %g, want %g", what, i, got[i], want[i])
		}
	}
}

type row = map[string]any

// randomGraph has directed edges, with repeats and loops, and a last node without any. Half of its features are
// zero, and the feature that a node's class numbers is large. Most edges join nodes of one class.
func randomGraph(random *rand.Rand, labels []int) row {
	var (
		x, edgeX                = [][]float64{}, [][]float64{}
		sources, targets, types = []int{}, []int{}, []int{}
	)
	for _, class := range labels {
		node := make([]float64, features)
		for i := range node {
			node[i] = float64(random.IntN(2)) * random.NormFloat64() / 2
		}
		node[class] += 1.5
		x = append(x, node)
	}
	for len(sources) < 3*(len(labels)-1) {
		source, target := random.IntN(len(labels)-1), random.IntN(len(labels)-1)
		if labels[source] == labels[target] || random.IntN(10) == 0 {
			sources, targets, types = append(sources, source), append(targets, target), append(types, len(types)%edgeTypes)
			edgeX = append(edgeX, []float64{random.NormFloat64(), random.NormFloat64()})
		}
	}
	return row{"features": x, "edge_source": sources, "edge_target": targets, "edge_type": types, "edge_features": edgeX}
}

// writeGraphs puts four graphs in each record batch.
func writeGraphs(t *testing.T, path string, rows []row) {
	ints, bools := arrow.ListOf(arrow.PrimitiveTypes.Int32), arrow.ListOf(arrow.FixedWidthTypes.Boolean)
	matrix := arrow.ListOf(arrow.ListOf(arrow.PrimitiveTypes.Float32))
	var fields []arrow.Field
	for name, kind := range map[string]arrow.DataType{
		"id": arrow.BinaryTypes.String, "features": matrix, "edge_source": ints, "edge_target": ints, "edge_type": ints, "edge_features": matrix,
		"label": arrow.PrimitiveTypes.Int32, "node_labels": ints, "train_mask": bools, "valid_mask": bools, "test_mask": bools,
	} {
		fields = append(fields, arrow.Field{Name: name, Type: kind, Nullable: true})
	}
	schema := arrow.NewSchema(fields, nil)
	file, err := os.Create(path)
	must(t, err)
	writer, err := ipc.NewFileWriter(file, ipc.WithSchema(schema))
	must(t, err)
	for first := 0; first < len(rows); first += 4 {
		text, err := json.Marshal(rows[first:min(first+4, len(rows))])
		must(t, err)
		record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(string(text)))
		must(t, err)
		must(t, writer.Write(record))
	}
	must(t, cmp.Or(writer.Close(), file.Close()))
}

// A task writes a data set into a folder, and returns the file to test on.
var tasks = map[string]func(t *testing.T, folder string) string{
	"one graph with masks": func(t *testing.T, folder string) string {
		random, labels, masks := rand.New(rand.NewPCG(1, 1)), make([]int, 90), [3][]bool{}
		for node := range labels {
			labels[node] = random.IntN(classes)
			for split := range masks {
				masks[split] = append(masks[split], node%3 == split)
			}
		}
		g := randomGraph(random, labels)
		g["node_labels"], g["train_mask"], g["valid_mask"], g["test_mask"] = labels, masks[0], masks[1], masks[2]
		writeGraphs(t, filepath.Join(folder, "train.arrow"), []row{g})
		return filepath.Join(folder, "train.arrow")
	},
	"labelled graphs":          func(t *testing.T, folder string) string { return writeSplits(t, folder, false) },
	"graphs of labelled nodes": func(t *testing.T, folder string) string { return writeSplits(t, folder, true) },
}

const graphsInSplit = 14

func writeSplits(t *testing.T, folder string, nodeLabels bool) string {
	random := rand.New(rand.NewPCG(2, 2))
	for _, split := range []string{"train", "valid", "test"} {
		var rows []row
		for i := range graphsInSplit {
			labels := make([]int, 2+i)
			if !nodeLabels {
				labels = labels[1:] // so that the first graph has one node and no edge
			}
			for node := range labels {
				if labels[node] = i % classes; nodeLabels {
					labels[node] = random.IntN(classes)
				}
			}
			g := randomGraph(random, labels)
			if g["id"] = fmt.Sprint(split, i); nodeLabels {
				labels[0], g["node_labels"] = -1, labels
			} else {
				g["label"] = i % classes
			}
			rows = append(rows, g)
		}
		writeGraphs(t, filepath.Join(folder, split+".arrow"), rows)
	}
	return filepath.Join(folder, "test.arrow")
}

// forEachCase runs a subtest for each model on each task.
func forEachCase(t *testing.T, test func(t *testing.T, model, data, testFile string)) {
	for task, write := range tasks {
		folder := t.TempDir()
		testFile := write(t, folder)
		for _, model := range []string{"gcn", "gatv2", "gin", "typed"} {
			t.Run(model+" on "+task, func(t *testing.T) { test(t, model, folder, testFile) })
		}
	}
}
