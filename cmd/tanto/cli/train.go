package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/kernels"
)

func init() { commands = append(commands, newTrainCommand) }

func newTrainCommand() *cobra.Command {
	started := time.Now()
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
With --init, it stops early and ends by saying whether tuning helped.
An interrupt saves the run before it stops. The defaults shown are the tanto
model's; docs/training.md has the others'.`,
		Example: `  tanto train corpus -o runs/first
  tanto train src -o runs/ours --init builtin
  tanto train -o runs/first --resume --epochs 20
  tanto train corpus -o runs/large --preset large --time-limit 9m --resume
  mpirun -n 4 --bind-to none tanto train corpus -o runs/wide --batch 512`,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&run.Folder, "output", "o", "", "`folder` of the run")
	flags.BoolVar(&run.Resume, "resume", false, "go on from the run's checkpoint, if it has one")
	flags.BoolVar(&run.Overwrite, "overwrite", false, "replace a run that is in the folder")
	flags.IntVar(&run.CheckpointEvery, "checkpoint-every", 0, "`steps` between checkpoints (default about a minute)")
	limit := flags.Duration("time-limit", 0, "save and stop in time to exit within this `duration`, such as 9m; --resume goes on")
	origin := addRecipeFlags(flags, &run)
	choice := addDeviceFlags(cmd)
	choice.addPrecisionFlag(cmd)

	patience := addRankFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		run.Precision = choice.Precision
		if err := origin.settle(&run, flags, args); err != nil {
			return err
		}
		if flags.Changed("time-limit") && *limit <= 0 {
			return usagef("--time-limit must be positive")
		} else if *limit > 0 {
			run.Deadline = started.Add(*limit)
		}
		choice.Precision = run.Precision
		var check *tuningCheck
		defer func() { check.close() }()
		err := amongRanks(cmd, choice, *patience, func(device *kernels.Device) error {
			if run.Init != "" && run.Options.KeepBest && device.Ranks().Rank == 0 {
				check = newTuningCheck(run, choice.Threads)
			}
			return train(cmd, device, run, *limit, check)
		})
		if err != nil || check == nil {
			return err
		}
		return check.report(cmd) // the other ranks have left, so none waits for this
	}
	return cmd
}

// train gives its outcome to the check, unless that is nil.
func train(cmd *cobra.Command, device *kernels.Device, run engine.Run, limit time.Duration, check *tuningCheck) error {
	if err := run.CheckMemory(device); err != nil {
		return err
	}
	set, err := readTrainingData(cmd.Context(), run.Options.Model, run.Data)
	if err != nil {
		return err
	}
	defer set.close()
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
	outcome, err := engine.Train(ctx, device, set.Data, run)
	if report.progress.clear(); err != nil {
		return err
	}
	if limit > 0 && time.Now().After(run.Deadline) {
		fmt.Fprintf(cmd.ErrOrStderr(), "tanto: warning: this took %s more than the --time-limit, which must leave time to load the data, take a step, validate and save\n",
			time.Since(run.Deadline).Round(time.Millisecond))
	}
	if outcome.Paused {
		return report.pause(cmd.OutOrStdout(), run.Folder, limit)
	}
	if check != nil {
		check.finishTraining(outcome, set)
	}
	return report.finish(cmd.OutOrStdout(), run, outcome)
}
