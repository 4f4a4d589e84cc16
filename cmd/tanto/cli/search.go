package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"path/filepath"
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
}

func (p searchPoint) loss() float64 { return *cmp.Or(p.ValidLoss, new(math.Inf(1))) }

// paperGrid lists the settings that the Katana paper tried.
func paperGrid(folder string) (grid []searchPoint) {
	for _, layers := range []int{2, 3, 4} {
		for _, rate := range []float64{0.1, 0.01, 0.001} {
			for _, dropout := range []float64{0, 0.1, 0.2} {
				name := fmt.Sprintf("layers%d-lr%g-dropout%g", layers, rate, dropout)
				grid = append(grid, searchPoint{Run: filepath.Join(folder, name), Layers: layers, Rate: rate, Dropout: dropout})
			}
		}
	}
	return grid
}

func newSearchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "search DATA -o FOLDER",
		Short: "Train with each of the Katana paper's 27 settings, and rank them",
		Long: `Train a run in FOLDER for each of 2, 3 and 4 layers, the rates 0.1, 0.01 and
0.001, and dropout of 0, 0.1 and 0.2. The runs are ranked by their last validation
loss. The same command goes on with an interrupted search.`,
		Example: "  tanto search corpus -o runs/grid --epochs 5",
		Args:    cobra.ExactArgs(1),
	}
	flags, options := cmd.Flags(), engine.DefaultOptions("katana")
	folder := flags.StringP("output", "o", "", "`folder` of the runs")
	flags.StringVar(&options.Model, "model", options.Model, "the model's `name`")
	flags.IntVar(&options.Epochs, "epochs", options.Epochs, "passes over the data in each run")
	flags.IntVar(&options.Steps, "steps", options.Steps, "steps in each run; with --epochs, whichever ends first")
	flags.IntVar(&options.Batch, "batch", options.Batch, "samples in a step")
	flags.IntVar(&options.Width, "width", options.Width, "width of a node's vector")
	flags.Uint64Var(&options.Seed, "seed", options.Seed, "seed of every run")
	asJSON := flags.Bool("json", false, "print the ranking as JSON")
	choice := addDeviceFlags(cmd)
	choice.addPrecisionFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if kernels.LaunchedRanks() > 1 {
			return usagef("search runs as one process; only train and bench take several ranks")
		} else if *folder == "" {
			return usagef("give a folder for the runs with -o")
		}
		if err := settleOptions(&options, engine.DefaultOptions(options.Model), flags); err != nil {
			return err
		}
		device, err := choice.open()
		if err != nil {
			return err
		}
		defer device.Close()
		dataFolder, err := filepath.Abs(args[0])
		if err != nil {
			return err
		}
		set, err := engine.ReadData(options.Model, dataFolder)
		if err != nil {
			return err
		}
		defer set.Close()
		if set.HeldOut() == 0 {
			return fmt.Errorf("%s has no validation samples to rank the runs by", args[0])
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()

		grid := paperGrid(*folder)
		for i := range grid {
			point := &grid[i]
			fmt.Fprintf(cmd.ErrOrStderr(), "Run %d of %d: %s\n", i+1, len(grid), point.Run)
			options.Layers, options.Rate, options.Dropout = point.Layers, point.Rate, point.Dropout
			_, err := engine.Train(ctx, device, set, engine.Run{Recipe: engine.Recipe{Options: options, Data: []string{dataFolder}, Precision: choice.Precision}, Folder: point.Run, Resume: true})
			if err == nil {
				point.ValidLoss, err = engine.LastValidLoss(point.Run)
			}
			if ctx.Err() != nil {
				return errors.New("the search was stopped; the same command goes on with it")
			} else if err != nil && !errors.Is(err, engine.ErrDiverged) {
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
