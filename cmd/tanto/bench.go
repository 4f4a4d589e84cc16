package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/bench"
	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
)

func init() { commands = append(commands, newBenchCommand) }

const (
	fewestGeneratedNodes = 4
	// Several batches, so that a step does not find its input in the cache.
	generatedBatches = 4
)

func newBenchCommand() *cobra.Command {
	options := engine.DefaultOptions()
	cmd := &cobra.Command{Use: "bench", Short: "Time whole training steps on a device", Args: cobra.NoArgs}
	choice, flags := addDeviceFlags(cmd), cmd.Flags()
	choice.addPrecisionFlag(cmd)
	flags.StringVar(&options.Model, "model", options.Model, "the model's `name`")
	flags.IntVar(&options.Batch, "batch", options.Batch, "graphs in a step")
	nodes := flags.Int("nodes", 200, "nodes in each generated graph")
	folder := flags.String("data", "", "time the training graphs of this `folder`, not generated ones")
	duration := flags.Duration("time", 3*time.Second, "how long to measure")
	asJSON := flags.Bool("json", false, "print the result as JSON")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *folder == "" {
			if *nodes < fewestGeneratedNodes || *nodes > 1<<24 {
				return usagef("--nodes is %d; it must be %d to %d", *nodes, fewestGeneratedNodes, 1<<24)
			}
			options.NodeBudget = options.Batch * *nodes
		}
		if err := options.Check(); err != nil {
			return usageError{err}
		}
		device, err := choice.open()
		if err != nil {
			return err
		}
		defer device.Close()
		set, graphs := &data.Dataset{}, "graphs of "+*folder
		if *folder == "" {
			set.Train, graphs = data.Generate(generatedBatches*options.Batch, *nodes, options.Seed), fmt.Sprintf("graphs of %d nodes", *nodes)
		} else if set, err = data.ReadDataset(*folder); err != nil {
			return err
		}
		result, err := bench.Train(device, set, options, *duration)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), struct {
				bench.Result
				Device    string `json:"device"`
				Name      string `json:"name"`
				Model     string `json:"model"`
				Precision string `json:"precision"`
				Batch     int    `json:"batch"`
			}{result, device.Kind, device.Name, options.Model, choice.precision, options.Batch})
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s on %s (%s), batches of %d %s: %.0f graphs/s, %.0f nodes/s, %d MB, over %d steps\n",
			options.Model, device.Kind, device.Name, options.Batch, graphs, result.GraphsPerSecond, result.NodesPerSecond, result.DeviceBytes>>20, result.Steps)
		return err
	}
	return cmd
}
