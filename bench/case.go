package bench

import (
	"slices"

	"github.com/tanto-repair/tanto/bench/internal/peercase"
	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
)

// These match the defaults of `tanto bench`, so that both sides get the same graphs.
const generatedNodes, generatedBatches = 200, 4

// WriteCase fills the folder from which a peer learns what to compute, at some batch sizes, and
// what the answer must be. Without a prepared folder, a model that reads graphs gets generated graphs. See docs/peers.md.
func WriteCase(folder, prepared string, options engine.Options, batches []int) error {
	if !engine.ReadsGraphs(options.Model) {
		set, err := engine.ReadData(options.Model, prepared)
		if err != nil {
			return err
		}
		defer set.Close()
		return peercase.WriteBatches(folder, set, options, batches)
	}
	var graphs []data.Graph
	if prepared == "" {
		graphs = data.Generate(generatedBatches*slices.Max(batches), generatedNodes, options.Seed)
	} else if set, err := data.ReadDataset(prepared); err != nil {
		return err
	} else {
		graphs = set.Train
	}
	pools := map[int]int{}
	for _, size := range batches {
		if pools[size] = len(graphs); prepared == "" {
			pools[size] = generatedBatches * size
		}
	}
	return peercase.Write(folder, graphs, options, pools)
}
