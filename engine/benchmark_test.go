package engine_test

import (
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/kernels"
)

func TestPrepackRepeatsTheFirstBatchesAsNewSteps(t *testing.T) {
	device, err := kernels.Open(kernels.Options{Device: "cpu"})
	if err != nil {
		t.Fatal(err)
	}
	defer device.Close()
	// A batch is one graph, known by its size.
	var graphs []data.Graph
	for nodes := 10; nodes < 20; nodes++ {
		graphs = append(graphs, data.Generate(1, nodes, 1)...)
	}
	options := engine.DefaultOptions("katana")
	options.Width, options.Layers, options.Values, options.Batch = 8, 1, 10, 1
	r, err := engine.NewBenchmark(device, engine.GraphData(&data.Dataset{Train: graphs}), options, false)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()

	// Five steps, one more that was staged, and then the first three batches in turn.
	const ordinary, prepacked = 6, 3
	var sizes []int
	for i := range ordinary + 3*prepacked {
		if i == ordinary-1 {
			if err := r.Prepack(prepacked); err != nil {
				t.Fatal(err)
			}
		}
		step, err := r.Step()
		if err != nil || step.Number != i+1 {
			t.Fatalf("step %d is %+v, with error %v", i+1, step, err)
		}
		sizes = append(sizes, step.Nodes)
		if i >= ordinary && step.Nodes != sizes[(i-ordinary)%prepacked] {
			t.Fatalf("the batches have %v nodes", sizes)
		}
	}
}
