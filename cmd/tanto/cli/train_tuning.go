package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/kernels"
)

// mostComparedPairs keeps the comparison to about a minute on two cores.
const mostComparedPairs = 500

// tuningCheck tells the user whether a run did better than the model that it started from.
type tuningCheck struct {
	run     engine.Run
	threads int
	device  *kernels.Device
	start   *engine.Model
	// problem is why the two models' patches cannot be compared, if so.
	problem error

	// These are set once the run has finished.
	outcome *engine.Outcome
	pairs   []data.Pair
}

// newTuningCheck loads the starting model before training, since a run that tunes in place replaces it.
func newTuningCheck(run engine.Run, threads int) *tuningCheck {
	c := &tuningCheck{run: run, threads: threads}
	if run.Resume && tunesInPlace(run) {
		c.problem = errors.New("the run has replaced the weights that it started from")
	} else if c.device, c.problem = (&deviceFlags{kernels.Options{Device: "cpu", Threads: threads, Precision: "fp32"}}).open(); c.problem == nil {
		c.start, c.problem = engine.Load(c.device, run.Init)
	}
	return c
}

func tunesInPlace(run engine.Run) bool {
	if run.Init == engine.BuiltIn {
		return false
	}
	return slices.ContainsFunc(modelFiles(run.Folder), func(own string) bool { return isSameFile(own, run.Init) })
}

func isSameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func (c *tuningCheck) close() {
	if c != nil && c.start != nil {
		c.start.Close()
	}
	if c != nil && c.device != nil {
		_ = c.device.Close() // a device that cannot close has already reported why
	}
}

// withinTimeLimit ends early enough for the pairs in progress to finish.
func (c *tuningCheck) withinTimeLimit(ctx context.Context) (context.Context, context.CancelFunc) {
	if c.run.Deadline.IsZero() {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, c.run.Deadline.Add(-time.Second))
}

// finishTraining draws the pairs to compare on, while the data's folders still exist.
func (c *tuningCheck) finishTraining(outcome engine.Outcome, set *trainingData) {
	c.outcome = &outcome
	if c.problem == nil && outcome.BestStep > 0 {
		ctx, cancel := c.withinTimeLimit(context.Background())
		defer cancel()
		c.pairs, c.problem = drawValidationPairs(ctx, set.folders)
	}
}

// drawValidationPairs takes a uniform sample of the folders' validation pairs, the same one each time.
func drawValidationPairs(ctx context.Context, folders []string) (pairs []data.Pair, err error) {
	random, seen := rand.New(rand.NewPCG(1, 1)), 0
	for _, folder := range slices.DeleteFunc(slices.Clone(folders), func(path string) bool { return !isFolder(path) }) {
		for pair, err := range data.ReadChanges(folder, "valid") {
			if errors.Is(err, fs.ErrNotExist) {
				break
			} else if err := errors.Join(err, ctx.Err()); err != nil {
				return nil, err
			}
			seen++
			if len(pairs) < mostComparedPairs {
				pairs = append(pairs, pair)
			} else if i := random.IntN(seen); i < len(pairs) {
				pairs[i] = pair
			}
		}
	}
	if len(pairs) == 0 {
		return nil, errors.New("the data has no validation pairs with their sources")
	}
	return pairs, nil
}

func (c *tuningCheck) compare(cmd *cobra.Command) (*engine.Comparison, error) {
	if c.problem != nil {
		return nil, c.problem
	}
	tuned, err := engine.Load(c.device, c.run.Folder)
	if err != nil {
		return nil, err
	}
	defer tuned.Close()
	ctx, cancel := c.withinTimeLimit(cmd.Context())
	defer cancel()
	progress := newProgress(cmd.ErrOrStderr(), "compare", "pairs")
	defer progress.clear()
	evaluator := &engine.Evaluator{Pairs: c.pairs, Workers: c.threads}
	var ranks [][]int
	for i, model := range []*engine.Model{c.start, tuned} {
		evaluator.Progress = func(done int) { progress.update(int64(i*len(c.pairs)+done), int64(2*len(c.pairs)), "") }
		scores, err := evaluator.Evaluate(ctx, model)
		if err != nil {
			return nil, err
		}
		ranks = append(ranks, scores.Ranks)
	}
	return evaluator.Compare(ctx, ranks...)
}

// report says nothing of a run that has not finished. A comparison that fails does not fail the run, which is saved.
func (c *tuningCheck) report(cmd *cobra.Command) error {
	text := ""
	switch o := c.outcome; {
	case o == nil:
	case o.BestStep == 0 && !o.ValidatedStart:
		text = "The data has no validation samples, so nothing shows whether tuning helped or did harm. The run has the last step's weights.\n" +
			fmt.Sprintf("Compare them on known fixes: tanto eval PAIRS --model %s --model %s\n", shellWord(c.run.Init), shellWord(c.run.Folder))
	case o.BestStep == 0:
		text = "Tuning did not help: no step lowered the validation loss, so the best weights are those that it started from.\n"
	default:
		if o.ValidatedStart {
			text = fmt.Sprintf("The validation loss fell from %.3f to %.3f.\n", o.StartLoss, o.BestLoss)
		}
		switch comparison, err := c.compare(cmd); {
		case errors.Is(err, context.DeadlineExceeded):
			text += fmt.Sprintf("No time is left to compare the two models' patches. This does so: tanto train -o %s --resume\n", shellWord(c.run.Folder))
		case err != nil:
			text += fmt.Sprintf("The two models' patches were not compared: %v.\n", err)
		default:
			text += describeTuning(comparison.PairedScores, c.run.Init)
		}
	}
	_, err := io.WriteString(cmd.OutOrStdout(), text)
	return err
}

// describeTuning takes the scores of the starting model and of the tuned one. It trusts only a difference whose interval leaves out 0.
func describeTuning(scores engine.PairedScores, start string) string {
	before, after := scores.Models[0].Strict, scores.Models[1]
	low, high := after.DifferenceLow, after.DifferenceHigh
	text := fmt.Sprintf("Right on %d validation pairs, before and after, and the difference in points with its 95%% interval:\n", scores.Samples) +
		fmt.Sprintf("  first patch  %5.1f%%  %5.1f%%  %s\n", 100*before.Top1, 100*after.Strict.Top1, describeDifference(after.Difference.Top1, low.Top1, high.Top1)) +
		fmt.Sprintf("  among five   %5.1f%%  %5.1f%%  %s\n", 100*before.Top5, 100*after.Strict.Top5, describeDifference(after.Difference.Top5, low.Top5, high.Top5))
	switch {
	case high.Top1 < 0 || high.Top5 < 0:
		return text + fmt.Sprintf("Tuning made the patches worse. Keep using --model %s.\n", shellWord(start))
	case low.Top1 > 0 || low.Top5 > 0:
		return text + "Tuning helped.\n"
	}
	return text + "Tuning made no difference that these pairs can tell from chance.\n"
}
