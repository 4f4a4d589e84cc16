package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
)

func init() { commands = append(commands, newTrainCommand) }

func newTrainCommand() *cobra.Command {
	run := engine.Run{Options: engine.DefaultOptions()}
	cmd := &cobra.Command{
		Use:   "train [DATA] -o RUN",
		Short: "Train a model on prepared graphs",
		Long: `Train a model on the graphs that 'tanto prepare' wrote in DATA.

RUN gets model.safetensors, a checkpoint to resume from, and metrics.jsonl.
With --resume, DATA and the flags that you leave out are those of the run.
Otherwise, without DATA, it trains on the built-in sample of injected bugs.
An interrupt saves the run before it stops.`,
		Example: `  tanto train corpus -o runs/first --model katana --epochs 10
  tanto train -o runs/first --resume --epochs 20`,
		Args: cobra.MaximumNArgs(1),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&run.Folder, "output", "o", "", "`folder` of the run")
	flags.BoolVar(&run.Resume, "resume", false, "go on from the run's checkpoint, if it has one")
	flags.BoolVar(&run.Overwrite, "overwrite", false, "replace a run that is in the folder")
	flags.StringVar(&run.Init, "init", "", "start from this `model`'s weights, size and vocabulary")
	flags.IntVar(&run.CheckpointEvery, "checkpoint-every", 0, "`steps` between checkpoints (default about a minute)")
	addOptionFlags(flags, &run.Options)
	choice := addDeviceFlags(cmd)
	choice.addPrecisionFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := settleRun(&run, flags, args); err != nil {
			return err
		}
		device, err := choice.open()
		if err != nil {
			return err
		}
		defer device.Close()
		set, err := readTrainingData(cmd.Context(), run.Data)
		if err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop) // a second interrupt kills

		source := run.Data
		if source == "" {
			source = "the built-in sample of injected bugs"
		}
		report := newTrainingReport(cmd.ErrOrStderr(), fmt.Sprintf("Training %s on %d graphs of %s\nDevice %s",
			run.Options.Model, len(set.Train), source, describeDevice(device)))
		run.OnStep = report.step
		steps, err := engine.Train(ctx, device, set, run)
		report.progress.clear()
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s is trained for %d steps; %d taken now, in %s\n",
			run.Folder, steps, report.steps, time.Since(report.began).Round(100*time.Millisecond))
		return err
	}
	return cmd
}

func addOptionFlags(flags *pflag.FlagSet, o *engine.Options) {
	flags.StringVar(&o.Model, "model", o.Model, "the model's `name`")
	flags.IntVar(&o.Epochs, "epochs", o.Epochs, "passes over the data, in total")
	flags.IntVar(&o.Steps, "steps", o.Steps, "steps in total; with --epochs, whichever ends first")
	flags.IntVar(&o.Batch, "batch", o.Batch, "samples in a step")
	flags.IntVar(&o.NodeBudget, "node-budget", o.NodeBudget, "most `nodes` in a step (default 400 a sample, and at least 20000)")
	flags.BoolVar(&o.Balance, "balance", o.Balance, "draw the kinds of edit equally often")
	flags.Uint64Var(&o.Seed, "seed", o.Seed, "seed of the weights, the order and dropout")
	flags.StringVar(&o.Optimizer, "optimizer", o.Optimizer, "adam or adamw")
	flags.Float64Var(&o.Rate, "lr", o.Rate, "learning rate")
	flags.StringVar(&o.Schedule, "schedule", o.Schedule, "how the rate falls: constant, linear or cosine")
	flags.IntVar(&o.Warmup, "warmup", o.Warmup, "`steps` over which the rate first rises")
	flags.Float64Var(&o.Clip, "clip", o.Clip, "largest gradient norm; 0 for no clipping")
	flags.Float64Var(&o.WeightDecay, "weight-decay", o.WeightDecay, "decay of the matrices: L2 with adam, decoupled with adamw")
	flags.Float64Var(&o.Dropout, "dropout", o.Dropout, "share dropped after each layer")
	flags.IntVar(&o.Width, "width", o.Width, "width of a node's vector")
	flags.IntVar(&o.Layers, "layers", o.Layers, "rounds of message passing")
	flags.IntVar(&o.Values, "values", o.Values, "size of the value vocabulary")
}

// settleRun completes the run from the command line and, on a resume, from its record.
func settleRun(run *engine.Run, flags *pflag.FlagSet, args []string) (err error) {
	switch {
	case run.Folder == "":
		return usagef("give a folder for the run with -o")
	case run.Resume && run.Overwrite:
		return usagef("give --resume or --overwrite, but not both")
	case run.CheckpointEvery < 0:
		return usagef("--checkpoint-every cannot be negative")
	case run.Init != "" && (flags.Changed("width") || flags.Changed("layers") || flags.Changed("values")):
		return usagef("--init takes the width, layers and values from its model")
	}
	if run.Resume {
		if err := inheritRecord(run, flags); err != nil {
			return err
		}
	}
	// A length on the command line replaces the whole default or recorded length.
	if steps, epochs := flags.Changed("steps"), flags.Changed("epochs"); steps && !epochs {
		run.Options.Epochs = 0
	} else if epochs && !steps {
		run.Options.Steps = 0
	}
	if err := run.Options.Check(); err != nil {
		return usageError{err}
	}
	if len(args) > 0 {
		run.Data, err = filepath.Abs(args[0])
	}
	return err
}

// inheritRecord takes the recorded options, then applies the given flags again on top.
func inheritRecord(run *engine.Run, flags *pflag.FlagSet) error {
	recorded, dataFolder, err := engine.Recorded(run.Folder)
	if recorded == nil {
		return err
	}
	given := map[string]string{}
	flags.Visit(func(flag *pflag.Flag) { given[flag.Name] = flag.Value.String() })
	run.Options, run.Data = *recorded, dataFolder
	for name, value := range given {
		err = errors.Join(err, flags.Set(name, value))
	}
	return err
}

// readTrainingData takes the built-in sample when there is no folder.
func readTrainingData(ctx context.Context, folder string) (*data.Dataset, error) {
	if folder != "" {
		return data.ReadDataset(folder)
	}
	scratch, err := os.MkdirTemp("", "tanto-sample")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	if err := data.WriteSample(scratch); err != nil {
		return nil, err
	}
	options := data.PrepareOptions{
		Train: []string{filepath.Join(scratch, "train.jsonl")}, Valid: []string{filepath.Join(scratch, "valid.jsonl")},
		Folder: filepath.Join(scratch, "graphs"), Context: data.Dual, MaxNodes: data.DefaultMaxNodes,
	}
	if _, err := data.Prepare(ctx, options); err != nil {
		return nil, err
	}
	return data.ReadDataset(options.Folder)
}

// trainingReport shows progress, and a line for each epoch.
type trainingReport struct {
	w        io.Writer
	heading  string
	progress *progress
	began    time.Time
	steps    int
	// Since the last line:
	graphs  int
	lossSum float64
	since   time.Time
}

func newTrainingReport(w io.Writer, heading string) *trainingReport {
	return &trainingReport{w: w, heading: heading, progress: newProgress(w, "train", "steps"), began: time.Now(), since: time.Now()}
}

func (r *trainingReport) step(step engine.Step, validLoss *float64) {
	// The heading waits for a step, so that a refusal is the only thing printed.
	if r.steps++; r.steps == 1 {
		fmt.Fprintln(r.w, r.heading)
	}
	r.graphs += step.Graphs
	r.lossSum += step.Loss * float64(step.Graphs)
	status := fmt.Sprintf("loss %.3f, %.0f graphs/s", r.lossSum/float64(r.graphs), float64(r.graphs)/time.Since(r.since).Seconds())
	r.progress.update(int64(step.Number), int64(step.Total), status)
	if !step.EndsEpoch && step.Number != step.Total {
		return
	}
	if validLoss != nil {
		status += fmt.Sprintf(", validation loss %.3f", *validLoss)
	}
	r.progress.clear()
	fmt.Fprintf(r.w, "epoch %d, step %d: %s\n", step.Epoch, step.Number, status)
	r.graphs, r.lossSum, r.since = 0, 0, time.Now()
}
