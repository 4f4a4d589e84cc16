package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/kernels"
)

func init() { commands = append(commands, newTrainCommand) }

func newTrainCommand() *cobra.Command {
	run := engine.Run{Recipe: engine.Recipe{Options: engine.DefaultOptions(engine.DefaultModel)}}
	cmd := &cobra.Command{
		Use:   "train [DATA...] -o RUN",
		Short: "Train a model on prepared fixes, or on a tree of sources",
		Long: `Train a model on what 'tanto prepare' wrote in DATA. The tanto model also takes
a pairs file, or a folder of sources, whose injected bugs it learns to undo.

RUN gets model.safetensors, best.safetensors, a checkpoint to resume from,
run.json and metrics.jsonl. Under mpirun or srun, the ranks share each batch.
With --resume, DATA and the flags that you leave out are those of the run.
Otherwise, without DATA, it trains on the built-in sample of injected bugs.
An interrupt saves the run before it stops. The defaults shown are the tanto
model's; docs/training.md has the others'.`,
		Example: `  tanto train corpus -o runs/first
  tanto train src -o runs/ours --init builtin
  tanto train -o runs/first --resume --epochs 20
  mpirun -n 4 --bind-to none tanto train corpus -o runs/wide --batch 512`,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&run.Folder, "output", "o", "", "`folder` of the run")
	flags.BoolVar(&run.Resume, "resume", false, "go on from the run's checkpoint, if it has one")
	flags.BoolVar(&run.Overwrite, "overwrite", false, "replace a run that is in the folder")
	flags.StringVar(&run.Init, "init", "", "start from this `model`'s weights, size and vocabulary; \"builtin\" is Tanto's own")
	flags.IntVar(&run.CheckpointEvery, "checkpoint-every", 0, "`steps` between checkpoints (default about a minute)")
	var origin runOrigin
	flags.StringVar(&origin.from, "from", "", "start with the data and flags of another `run`: its folder, or its run.json")
	flags.StringVar(&origin.preset, "preset", "", "\"paper\" starts from the sizes and settings of the model's paper")
	addOptionFlags(flags, &run.Options)
	choice := addDeviceFlags(cmd)
	choice.addPrecisionFlag(cmd)

	patience := addRankFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		run.Precision = choice.Precision
		if err := origin.settle(&run, flags, args); err != nil {
			return err
		}
		choice.Precision = run.Precision
		return amongRanks(cmd, choice, *patience, func(device *kernels.Device) error { return train(cmd, device, run) })
	}
	return cmd
}

func train(cmd *cobra.Command, device *kernels.Device, run engine.Run) error {
	if err := run.CheckMemory(device); err != nil {
		return err
	}
	set, release, err := readTrainingData(cmd.Context(), run.Options.Model, run.Data)
	if err != nil {
		return err
	}
	defer release()
	warnOfUnreadColumns(cmd.ErrOrStderr(), run.Options.Model, run.Data...)
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if device.Ranks().Count == 1 {
		context.AfterFunc(ctx, stop) // a second interrupt kills; a launcher may repeat one
	}
	source := cmp.Or(strings.Join(run.Data, ", "), "the built-in sample of injected bugs")
	heading := fmt.Sprintf("Training %s on %d samples of %s\nDevice %s", run.Options.Model, set.Samples(), source, describeDevice(device))
	report := newTrainingReport(cmd.ErrOrStderr(), heading, run.Options.Model)
	run.OnStep = report.step
	outcome, err := engine.Train(ctx, device, set, run)
	if report.progress.clear(); err != nil {
		return err
	}
	return report.finish(cmd.OutOrStdout(), run.Folder, outcome)
}

// readTrainingData takes the built-in sample when there is no folder. The caller must call release.
func readTrainingData(ctx context.Context, model string, folders []string) (set *engine.Data, release func(), err error) {
	scratch := ""
	if len(folders) == 0 {
		if scratch, err = os.MkdirTemp("", "tanto-sample"); err != nil {
			return nil, nil, err
		}
		folders = []string{filepath.Join(scratch, "prepared")}
		err = prepareSample(ctx, scratch, folders[0])
	}
	if err == nil {
		set, err = engine.ReadData(model, folders[0], folders[1:]...)
	}
	if err != nil {
		return nil, nil, errors.Join(err, os.RemoveAll(scratch))
	}
	return set, func() { _, _ = set.Close(), os.RemoveAll(scratch) }, nil
}

func prepareSample(ctx context.Context, scratch, folder string) error {
	if err := data.WriteSample(scratch); err != nil {
		return err
	}
	_, err := data.Prepare(ctx, data.PrepareOptions{
		Train: []string{filepath.Join(scratch, "train.jsonl")}, Valid: []string{filepath.Join(scratch, "valid.jsonl")},
		Folder: folder, Context: data.Dual, MaxNodes: data.DefaultMaxNodes,
	})
	return err
}
