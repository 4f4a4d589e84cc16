package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
)

func init() { commands = append(commands, newTrainCommand) }

func newTrainCommand() *cobra.Command {
	run := engine.Run{Options: engine.DefaultOptions(engine.DefaultModel)}
	cmd := &cobra.Command{
		Use:   "train [DATA...] -o RUN",
		Short: "Train a model on prepared fixes, or on a tree of sources",
		Long: `Train a model on what 'tanto prepare' wrote in DATA. The tanto model also takes
a folder of sources, and learns to undo bugs that it injects into them.

RUN gets model.safetensors, a checkpoint to resume from, and metrics.jsonl.
With --resume, DATA and the flags that you leave out are those of the run.
Otherwise, without DATA, it trains on the built-in sample of injected bugs.
An interrupt saves the run before it stops. The defaults shown are the tanto
model's; docs/training.md has the others'.`,
		Example: `  tanto train corpus -o runs/first
  tanto train src -o runs/ours --init builtin
  tanto train -o runs/first --resume --epochs 20`,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&run.Folder, "output", "o", "", "`folder` of the run")
	flags.BoolVar(&run.Resume, "resume", false, "go on from the run's checkpoint, if it has one")
	flags.BoolVar(&run.Overwrite, "overwrite", false, "replace a run that is in the folder")
	flags.StringVar(&run.Init, "init", "", "start from this `model`'s weights, size and vocabulary; \"builtin\" is Tanto's own")
	flags.IntVar(&run.CheckpointEvery, "checkpoint-every", 0, "`steps` between checkpoints (default about a minute)")
	flags.IntVar(&run.ValidateEvery, "validate-every", 0, "`steps` between validations (default once an epoch)")
	preset := flags.String("preset", "", "\"paper\" starts from the sizes and settings of the model's paper")
	addOptionFlags(flags, &run.Options)
	choice := addDeviceFlags(cmd)
	choice.addPrecisionFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := settleRun(&run, *preset, flags, args); err != nil {
			return err
		}
		device, err := choice.open()
		if err != nil {
			return err
		}
		defer device.Close()
		set, err := readTrainingData(cmd.Context(), run.Options.Model, run.Data)
		if err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop) // a second interrupt kills

		source := strings.Join(run.Data, ", ")
		if source == "" {
			source = "the built-in sample of injected bugs"
		}
		report := newTrainingReport(cmd.ErrOrStderr(), fmt.Sprintf("Training %s on %d samples of %s\nDevice %s",
			run.Options.Model, set.Samples(), source, describeDevice(device)))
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

// settleRun completes the run from the command line and, on a resume, from its record.
func settleRun(run *engine.Run, preset string, flags *pflag.FlagSet, args []string) (err error) {
	switch {
	case run.Folder == "":
		return usagef("give a folder for the run with -o")
	case run.Resume && run.Overwrite:
		return usagef("give --resume or --overwrite, but not both")
	case run.CheckpointEvery < 0 || run.ValidateEvery < 0:
		return usagef("--checkpoint-every and --validate-every cannot be negative")
	case preset != "" && preset != "paper":
		return usagef("--preset is %q; the only one is paper", preset)
	case run.Init != "" && slices.ContainsFunc([]string{"width", "layers", "values", "rows", "without", "max-line", "slice", "preset"}, flags.Changed):
		return usagef("--init takes the width, layers, values, rows, parts and other sizes from its model")
	}
	base, err := baseOptions(run, preset, flags.Changed("model"))
	if err != nil {
		return err
	}
	if err := settleOptions(&run.Options, base, flags); err != nil {
		return err
	}
	if len(args) > 0 {
		run.Data = make([]string, len(args))
	}
	for i := 0; i < len(args) && err == nil; i++ {
		run.Data[i], err = filepath.Abs(args[i])
	}
	return err
}

// baseOptions are those of the run that is resumed, or else the defaults of its model.
func baseOptions(run *engine.Run, preset string, modelGiven bool) (engine.Options, error) {
	if run.Resume {
		recorded, dataFolders, err := engine.Recorded(run.Folder)
		if err != nil {
			return engine.Options{}, err
		} else if recorded != nil {
			run.Data = dataFolders
			return *recorded, nil
		}
	}
	if run.Init != "" {
		options, err := engine.TuningOptions(run.Init)
		if err == nil && modelGiven && options.Model != run.Options.Model {
			err = fmt.Errorf("%s is a %s model, and cannot start a %s one", run.Init, options.Model, run.Options.Model)
		}
		return options, err
	}
	if preset == "" {
		return engine.DefaultOptions(run.Options.Model), nil
	}
	options, err := engine.PaperOptions(run.Options.Model)
	if err != nil {
		return options, usageError{err}
	}
	return options, nil
}

// readTrainingData takes the built-in sample when there is no folder.
func readTrainingData(ctx context.Context, model string, folders []string) (*engine.Data, error) {
	if len(folders) > 0 {
		return engine.ReadData(model, folders[0], folders[1:]...)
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
	return engine.ReadData(model, options.Folder)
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
		if step.TooLong > 0 {
			fmt.Fprintf(r.w, "Skipped for a line over --max-line: %d\n", step.TooLong)
		}
	}
	r.graphs += step.Graphs
	r.lossSum += step.Loss * float64(step.Graphs)
	status := fmt.Sprintf("loss %.3f, %.0f graphs/s", r.lossSum/float64(r.graphs), float64(r.graphs)/time.Since(r.since).Seconds())
	r.progress.update(int64(step.Number), int64(step.Total), status)
	if !step.EndsEpoch && step.Number != step.Total && validLoss == nil {
		return
	}
	if validLoss != nil {
		status += fmt.Sprintf(", validation loss %.3f", *validLoss)
	}
	r.progress.clear()
	fmt.Fprintf(r.w, "epoch %d, step %d: %s\n", step.Epoch, step.Number, status)
	r.graphs, r.lossSum, r.since = 0, 0, time.Now()
}
