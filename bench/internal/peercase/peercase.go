// Package peercase writes the folder from which a peer learns what to compute,
// and what the answer must be. docs/peers.md lists its files.
package peercase

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/kernels"
)

// The runs of a case, each a folder inside it.
const (
	StartRun = "start" // the starting model
	FirstRun = "first" // one step on, with Adam's moments
	lastRun  = "last"  // referenceSteps on
)

const (
	caseFile       = "case.json"
	referenceSteps = 10
	// No batch closes early under this budget.
	nodeBudget = 1 << 24
	// A peer collates its batches ahead and cycles through them, so it gets few.
	timedGraphs, timedLines              = 1024, 16384
	fewestTimedBatches, mostTimedBatches = 4, 64
)

// Case is the content of case.json. A batch is a list of rows of train.arrow.
type Case struct {
	Options engine.Options `json:"options"`
	// Timed holds the batches to time, by their size.
	Timed map[int][][]int `json:"timed"`

	// The reference steps, which have no dropout.
	Batches      [][]int   `json:"batches"`
	Losses       []float64 `json:"losses"`
	GradientNorm float64   `json:"gradient_norm"` // of the first step, before clipping
	// InferenceLoss is that of the first batch after the last step, with the norms' running statistics.
	InferenceLoss float64 `json:"inference_loss"`
}

// Write fills a folder. Pools maps each batch size to be timed to the number
// of graphs, from the first, that its batches are drawn from.
func Write(folder string, graphs []data.Graph, options engine.Options, pools map[int]int) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	if err := data.WriteGraphs(filepath.Join(folder, "train.arrow"), data.Single, graphs); err != nil {
		return err
	}
	c := &Case{Options: options, Timed: map[int][][]int{}, Batches: firstBatches(graphs, options.Batch, referenceSteps, options.Seed)}
	for size, pool := range pools {
		c.Timed[size] = firstBatches(graphs[:pool], size, max(fewestTimedBatches, min(pool, timedGraphs)/size), options.Seed)
	}
	set := &data.Dataset{Context: data.Single, Train: graphs}
	for _, row := range c.Batches[0] {
		set.Valid = append(set.Valid, graphs[row])
	}
	options.NodeBudget = nodeBudget
	return c.finish(folder, engine.GraphData(set), options)
}

// WriteBatches fills a folder for a model that reads sources. Each batch is written out as
// batches/NUMBER.json, and its one "row" in the case is that number.
func WriteBatches(folder string, set *engine.Data, options engine.Options, timedSizes []int) error {
	if err := os.MkdirAll(filepath.Join(folder, "batches"), 0o777); err != nil {
		return err
	}
	timedSamples := timedLines
	if options.MaxLine == 0 {
		timedSamples = timedGraphs
	}
	written := 0
	write := func(size, count int) (rows [][]int, err error) {
		sized := options
		sized.Batch = size
		var batches []json.RawMessage
		text, err := engine.LineBatches(set, sized, count)
		if err == nil {
			err = json.Unmarshal(text, &batches)
		}
		for i := 0; i < len(batches) && err == nil; i++ {
			err = os.WriteFile(filepath.Join(folder, "batches", strconv.Itoa(written)+".json"), batches[i], 0o666)
			rows = append(rows, []int{written})
			written++
		}
		return rows, err
	}
	// These models warm up. Even at a tenth of their rate, ten steps can turn one rounding error into
	// a difference of 1e-4 in the loss, between two runs of the same code. So the compared steps take a
	// hundredth, and only the one before them, which must move the biases well away from 0, takes a tenth.
	options.Rate /= 10
	c := &Case{Options: options, Timed: map[int][][]int{}}
	c.Options.Rate /= 10
	var err error
	if c.Batches, err = write(options.Batch, referenceSteps); err != nil {
		return err
	}
	for _, size := range timedSizes {
		if c.Timed[size], err = write(size, min(max(timedSamples/size, fewestTimedBatches), mostTimedBatches)); err != nil {
			return err
		}
	}
	return c.finish(folder, set, options)
}

func (c *Case) finish(folder string, set *engine.Data, options engine.Options) error {
	if err := c.train(folder, set, options); err != nil {
		return err
	}
	text, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, caseFile), text, 0o666)
}

// firstBatches returns those that training takes.
func firstBatches(graphs []data.Graph, size, count int, seed uint64) (batches [][]int) {
	for epoch := 1; len(batches) < count; epoch++ {
		batches = slices.AppendSeq(batches, data.Batching{Size: size, Nodes: nodeBudget, Seed: seed}.Epoch(data.NewGraphDataset(graphs), epoch))
	}
	return batches[:count]
}

// train records the reference. It starts one step in, because fresh biases of
// 0 and gains of 1 would hide a term that a peer leaves out.
func (c *Case) train(folder string, set *engine.Data, options engine.Options) error {
	device, err := kernels.Open(kernels.Options{Device: "cpu"})
	if err != nil {
		return err
	}
	defer device.Close()
	run := engine.Run{Recipe: engine.Recipe{Options: options}, Overwrite: true}
	run.Options.Dropout, run.Options.Epochs, run.Options.Schedule, run.Options.Warmup = 0, 0, "constant", 0
	train := func(name string, steps int) error {
		run.Folder, run.Options.Steps = filepath.Join(folder, name), steps
		_, err := engine.Train(context.Background(), device, set, run)
		return err
	}
	if err := train(StartRun, 1); err != nil {
		return err
	}
	run.Init, run.Options.Rate = run.Folder, c.Options.Rate
	if err := train(FirstRun, 1); err != nil {
		return err
	}
	run.OnStep = func(step engine.Step, validLoss *float64) {
		if c.Losses = append(c.Losses, step.Loss); step.Number == 1 {
			c.GradientNorm = step.GradientNorm
		}
		if validLoss != nil {
			c.InferenceLoss = *validLoss
		}
	}
	return train(lastRun, referenceSteps)
}

// Read loads a folder's case.json.
func Read(folder string) (*Case, error) {
	text, err := os.ReadFile(filepath.Join(folder, caseFile))
	if err != nil {
		return nil, err
	}
	c := &Case{}
	return c, json.Unmarshal(text, c)
}
