package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/bench"
	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/kernels"
)

func init() { commands = append(commands, newBenchCommand) }

const (
	fewestGeneratedNodes = 4
	// Several batches, so that a step does not find its input in the cache.
	generatedBatches = 4
	// About what a generated node takes with its edges.
	generatedNodeBytes = 100
	// Prepacked batches all stay in memory.
	mostPrepacked = 64
)

func newBenchCommand() *cobra.Command {
	options := engine.DefaultOptions("katana")
	cmd := &cobra.Command{Use: "bench", Short: "Time training or inference on a device, op by op", Args: cobra.NoArgs}
	choice, flags := addDeviceFlags(cmd), cmd.Flags()
	choice.addPrecisionFlag(cmd)
	flags.StringVar(&options.Model, "model", options.Model, "the model's `name`")
	flags.IntVar(&options.Batch, "batch", options.Batch, "graphs in a step, over all ranks")
	flags.IntVar(&options.Width, "width", options.Width, "width of a node's vector")
	flags.IntVar(&options.Layers, "layers", options.Layers, "layers of attention, or rounds of message passing")
	flags.Float64Var(&options.Mutants, "mutants", options.Mutants, "tanto: `share` of the samples that are mutants or unchanged lines (default 0.25)")
	flags.IntVar(&options.NodeBudget, "node-budget", options.NodeBudget, "most `nodes` in a step of katana on --data, or pieces in one of a line model")
	nodes := flags.Int("nodes", 200, "nodes in each generated graph")
	folder := flags.String("data", "", "time the training graphs of this `folder`, not generated ones")
	duration := flags.Duration("time", 3*time.Second, "how long to measure")
	inference := flags.Bool("inference", false, "time the forward pass and loss, not training")
	inputOnly := flags.Bool("input-only", false, "time reading and collating alone, as with a device that takes no time")
	prepacked := flags.Int("prepacked", 0, "also time so many `batches` that are packed before the clock starts, and repeated")
	patience := addRankFlags(cmd)
	asJSON := flags.Bool("json", false, "print the result as JSON")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := rebase(&options, engine.DefaultOptions(options.Model), flags); err != nil {
			return err
		}
		if *prepacked < 0 || *prepacked > mostPrepacked {
			return usagef("--prepacked is %d; it must be 0 to %d", *prepacked, mostPrepacked)
		}
		if *inputOnly && (*inference || *prepacked > 0) {
			return usagef("--input-only runs no model, so it goes with neither --inference nor --prepacked")
		}
		// Generated graphs have no source, so the other models read the built-in sample instead.
		generated := *folder == "" && engine.ReadsGraphs(options.Model)
		architecture, _ := model.Lookup(options.Model)
		if sized, can := architecture.(interface{ SetNodes(*engine.Options, int) }); can && *folder == "" {
			sized.SetNodes(&options, *nodes)
		} else if generated {
			if *nodes < fewestGeneratedNodes || *nodes > 1<<24 {
				return usagef("--nodes is %d; it must be %d to %d", *nodes, fewestGeneratedNodes, 1<<24)
			}
			if flags.Changed("node-budget") {
				return usagef("--node-budget needs --data; a step of generated graphs has --batch times --nodes")
			}
			options.NodeBudget = options.Batch * *nodes
		}
		if err := options.Check(); err != nil {
			return usageError{err}
		}
		return amongRanks(cmd, choice, *patience, func(device *kernels.Device) (err error) {
			var (
				set     *engine.Data
				folders []string
			)
			if *folder != "" {
				folders = []string{*folder}
			}
			graphs := "graphs of " + cmp.Or(*folder, "the built-in sample")
			if generated {
				if err := kernels.CheckHostMemory(generatedBatches * options.Batch * *nodes * generatedNodeBytes); err != nil {
					return fmt.Errorf("cannot generate the graphs: %w; lower --batch or --nodes", err)
				}
				set = engine.GraphData(&data.Dataset{Train: data.Generate(generatedBatches*options.Batch, *nodes, options.Seed)})
				graphs = fmt.Sprintf("graphs of %d nodes", *nodes)
			} else {
				read, err := readTrainingData(cmd.Context(), options.Model, folders)
				if err != nil {
					return err
				}
				defer read.close()
				set = read.Data
			}
			result, err := bench.Measure(device, set, bench.Options{Model: options, Inference: *inference, Duration: *duration, Prepacked: *prepacked, InputOnly: *inputOnly})
			if err != nil {
				return err
			}
			if *asJSON {
				return printJSON(cmd.OutOrStdout(), struct {
					*bench.Result
					Device    string `json:"device"`
					Name      string `json:"name"`
					Model     string `json:"model"`
					Precision string `json:"precision"`
					Batch     int    `json:"batch"`
					Ranks     int    `json:"ranks"`
					Inference bool   `json:"inference"`
				}{result, device.Kind, device.Name, options.Model, choice.Precision, options.Batch, device.Ranks().Count, *inference})
			}
			if *inputOnly {
				_, err := fmt.Fprintf(cmd.OutOrStdout(), "Input of %s, batches of %d %s\n%.0f graphs/s over %d steps, and %.0f a second of one core\nMemory: %d MB peak resident\n",
					options.Model, options.Batch, graphs, result.GraphsPerSecond, result.Steps, result.GraphsPerCPUSecond, result.PeakBytes/1e6)
				return err
			}
			task := "Training"
			if *inference {
				task = "Inference"
			}
			return printBench(cmd.OutOrStdout(), result, fmt.Sprintf("%s of %s in %s on %s (%s), batches of %d %s",
				task, options.Model, choice.Precision, device.Kind, device.Name, options.Batch, graphs))
		})
	}
	return cmd
}

func uncapturedNote(steps int) string {
	if steps == 0 {
		return ""
	}
	return fmt.Sprintf("; %d steps ran outside a captured graph", steps)
}

func printBench(w io.Writer, r *bench.Result, heading string) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n%.0f graphs/s and %.0f nodes/s over %d steps, %.1f%% of the time waiting for data\n",
		heading, r.GraphsPerSecond, r.NodesPerSecond, r.Steps, 100*r.WaitingShare)
	fmt.Fprintf(&text, "%.3f ms and %d launches a step%s\n", r.MillisecondsPerStep, r.LaunchesPerStep, uncapturedNote(r.UncapturedSteps))
	if p := r.Prepacked; p != nil {
		fmt.Fprintf(&text, "Prepacked: %.3f ms a step, %.0f graphs/s and %.0f nodes/s over %d steps%s\n",
			p.MillisecondsPerStep, p.GraphsPerSecond, p.NodesPerSecond, p.Steps, uncapturedNote(p.UncapturedSteps))
	}
	fmt.Fprintf(&text, "Memory: %d MB on the device, %d MB peak resident\n", r.DeviceBytes/1e6, r.PeakBytes/1e6)
	fmt.Fprintf(&text, "Ceilings: %.0f GFLOP/s, %.1f GB/s\n\n", r.Ceilings.OperationsPerSecond/1e9, r.Ceilings.BytesPerSecond/1e9)
	fmt.Fprintf(&text, "%-18s %8s %9s %9s %9s  %s\n", "Per step", "launches", "ms", "GFLOP", "MB", "share of its ceiling")
	var total engine.Cost
	row := func(c engine.Cost, note string) {
		fmt.Fprintf(&text, "%-18s %8d %9.3f %9.2f %9.1f%s\n", c.Kernel, c.Launches, 1e3*c.Seconds, float64(c.Operations)/1e9, float64(c.Bytes)/1e6, note)
	}
	for _, op := range r.Ops {
		row(op.Cost, fmt.Sprintf("  %3.0f%% of %s", 100*op.ShareOfCeiling, op.Bound))
		total = engine.Cost{
			Kernel: "total", Launches: total.Launches + op.Launches, Seconds: total.Seconds + op.Seconds,
			Operations: total.Operations + op.Operations, Bytes: total.Bytes + op.Bytes,
		}
	}
	row(total, "")
	_, err := io.WriteString(w, text.String())
	return err
}
