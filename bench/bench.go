// Package bench measures how fast Tanto trains.
package bench

import (
	"math"
	"time"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/kernels"
)

// Result is the speed of whole training steps: waiting for the batch, upload,
// forward, backward, optimiser and reading the loss.
type Result struct {
	GraphsPerSecond float64 `json:"graphs_per_second"`
	NodesPerSecond  float64 `json:"nodes_per_second"`
	Steps           int     `json:"steps"`
	Seconds         float64 `json:"seconds"`
	// DeviceBytes counts the weights, the optimiser's state and the step's planned memory.
	DeviceBytes int `json:"device_bytes"`
}

const (
	// The first steps plan memory, touch it for the first time and load kernels.
	warmupSteps = 2
	fewestSteps = 3
)

// Train times the steps of a fresh model for about the given duration.
func Train(device *kernels.Device, set *data.Dataset, options engine.Options, duration time.Duration) (Result, error) {
	options.Steps, options.Epochs = math.MaxInt, 0
	var (
		result        Result
		graphs, nodes int
		err           error
	)
	result.DeviceBytes, err = engine.Rehearse(device, set, options, func(step engine.Step, took time.Duration) bool {
		if step.Number > warmupSteps {
			result.Steps++
			result.Seconds += took.Seconds()
			graphs, nodes = graphs+step.Graphs, nodes+step.Nodes
		}
		return result.Steps < fewestSteps || result.Seconds < duration.Seconds()
	})
	if err != nil {
		return Result{}, err
	}
	result.GraphsPerSecond, result.NodesPerSecond = float64(graphs)/result.Seconds, float64(nodes)/result.Seconds
	return result, nil
}
