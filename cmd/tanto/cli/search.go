package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/kernels"
)

func init() { commands = append(commands, newSearchCommand) }

// searchPoint is one run of the search. A run that diverged has no loss.
type searchPoint struct {
	Run       string   `json:"run"`
	Layers    int      `json:"layers"`
	Rate      float64  `json:"lr"`
	Dropout   float64  `json:"dropout"`
	ValidLoss *float64 `json:"valid_loss"`
	// Flags has the run's value of each flag of the grid.
	Flags map[string]string `json:"flags"`

	run engine.Run
}

func (p searchPoint) loss() float64 { return *cmp.Or(p.ValidLoss, new(math.Inf(1))) }

// searchDefaults are those of the Katana paper's model.
func searchDefaults() engine.Run {
	return engine.Run{Recipe: engine.Recipe{Options: engine.DefaultOptions("katana")}}
}

func newSearchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "search DATA -o FOLDER [--grid FLAG=VALUE,VALUE...]...",
		Short: "Train with each setting of a grid, and rank the runs",
		Long: `Train a run in FOLDER for each combination of the --grid values. The other flags
are those of 'tanto train', and hold for every run. The defaults shown are katana's.

Without --grid, it tries the Katana paper's 27 settings: 2, 3 and 4 layers, the
rates 0.1, 0.01 and 0.001, and dropout of 0, 0.1 and 0.2. The runs are ranked by
their last validation loss. The same command goes on with an interrupted search.`,
		Example: `  tanto search corpus -o runs/grid --epochs 5
  tanto search corpus -o runs/rates --model tanto --steps 500 --grid optimizer=adamw,muon --grid lr=0.001,0.003`,
		Args: cobra.ExactArgs(1),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	folder := flags.StringP("output", "o", "", "`folder` of the runs")
	axes := flags.StringArray("grid", nil, "a training flag and the values to try, as `flag=value,value`; may be repeated")
	asJSON := flags.Bool("json", false, "print the ranking as JSON")
	addRecipeFlags(flags, new(searchDefaults())) // each run parses them again
	choice := addDeviceFlags(cmd)
	choice.addPrecisionFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if kernels.LaunchedRanks() > 1 {
			return usagef("search runs as one process; only train and bench take several ranks")
		} else if *folder == "" {
			return usagef("give a folder for the runs with -o")
		}
		grid, err := newGrid(*axes, flags, args[0], *folder)
		if err != nil {
			return err
		}
		device, err := choice.open()
		if err != nil {
			return err
		}
		defer device.Close()
		sets := map[string]*engine.Data{} // by model
		for _, point := range grid {
			if name := point.run.Options.Model; sets[name] == nil {
				if sets[name], err = engine.ReadData(name, point.run.Data[0]); err != nil {
					return err
				}
				defer sets[name].Close()
				if sets[name].HeldOut() == 0 {
					return fmt.Errorf("%s has no validation samples to rank the runs by", args[0])
				}
			}
		}
		if len(sets) > 1 {
			fmt.Fprintln(cmd.ErrOrStderr(), "tanto: warning: different models' losses measure different things; compare their runs with 'tanto eval'")
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		for i := range grid {
			point := &grid[i]
			fmt.Fprintf(cmd.ErrOrStderr(), "Run %d of %d: %s\n", i+1, len(grid), point.Run)
			point.run.Precision = choice.Precision
			if err := point.train(ctx, device, sets[point.run.Options.Model]); err != nil {
				return err
			}
		}
		slices.SortStableFunc(grid, func(a, b searchPoint) int { return cmp.Compare(a.loss(), b.loss()) })
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), map[string]any{"runs": grid})
		}
		return printSearch(cmd.OutOrStdout(), grid)
	}
	return cmd
}

// train finishes the point's run, and takes the validation loss of the weights that its folder opens as.
func (p *searchPoint) train(ctx context.Context, device *kernels.Device, set *engine.Data) error {
	outcome, err := engine.Train(ctx, device, set, p.run)
	switch {
	case ctx.Err() != nil:
		return errors.New("the search was stopped; the same command goes on with it")
	case errors.Is(err, engine.ErrDiverged):
		err = nil
	case err == nil && p.run.Options.KeepBest:
		p.ValidLoss = &outcome.BestLoss
	case err == nil:
		p.ValidLoss, err = engine.LastValidLoss(p.Run)
	}
	if err != nil {
		return err
	}
	recipe, err := engine.ReadRecipe(p.Run) // it has the size of any --init
	if err == nil {
		p.Layers, p.Rate, p.Dropout = recipe.Options.Layers, recipe.Options.Rate, recipe.Options.Dropout
	}
	return err
}

func printSearch(w io.Writer, grid []searchPoint) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%15s  %s\n", "Validation loss", "Run")
	for _, point := range grid {
		loss := "diverged"
		if point.ValidLoss != nil {
			loss = fmt.Sprintf("%.3f", *point.ValidLoss)
		}
		fmt.Fprintf(&text, "%15s  %s\n", loss, point.Run)
	}
	_, err := io.WriteString(w, text.String())
	return err
}
