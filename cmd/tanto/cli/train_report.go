package cli

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/engine/model"
)

// trainingReport shows progress, and a line for each epoch.
type trainingReport struct {
	w              io.Writer
	heading, limit string
	progress       *progress
	began          time.Time
	steps          int
	last           engine.Step
	// Since the last line:
	graphs  int
	lossSum float64
	since   time.Time
}

func newTrainingReport(w io.Writer, heading, name string) *trainingReport {
	limit := "more nodes than 20,000 or --node-budget"
	if architecture, err := model.Lookup(name); err == nil && slices.Contains(architecture.Flags(), "max-line") {
		limit = "a line over --max-line"
	}
	return &trainingReport{w: w, heading: heading, limit: limit, progress: newProgress(w, "train", "steps"), began: time.Now(), since: time.Now()}
}

func (r *trainingReport) step(step engine.Step, validLoss *float64) {
	// The heading waits for a step, so that a refusal is the only thing printed.
	if r.steps++; r.steps == 1 {
		fmt.Fprintln(r.w, r.heading)
		if step.TooLong > 0 {
			fmt.Fprintf(r.w, "Skipped for %s: %d\n", r.limit, step.TooLong)
		}
	}
	r.last = step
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

func (r *trainingReport) taken() string {
	return fmt.Sprintf("%d taken now, in %s", r.steps, time.Since(r.began).Round(100*time.Millisecond))
}

func (r *trainingReport) pause(w io.Writer, folder string, limit time.Duration) error {
	_, err := fmt.Fprintf(w, "%s is paused for the time limit at step %d of %d; %s\nGo on with: tanto train -o %s --resume --time-limit %s\n",
		folder, r.last.Number, r.last.Total, r.taken(), shellWord(folder), limit)
	return err
}

// shellWord quotes a path if a shell would not take it as it is.
func shellWord(path string) string {
	if regexp.MustCompile(`^[\w./-]+$`).MatchString(path) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}

func (r *trainingReport) finish(w io.Writer, run engine.Run, outcome engine.Outcome) error {
	text := fmt.Sprintf("%s is trained for %d steps; %s\n", run.Folder, outcome.Steps, r.taken())
	if outcome.StoppedEarly {
		text += "It stopped early, since the validation loss no longer fell.\n"
	}
	if (outcome.BestStep > 0 || outcome.ValidatedStart) && outcome.BestStep < outcome.Steps {
		text += fmt.Sprintf("best.safetensors has the weights of step %d, with validation loss %.3f", outcome.BestStep, outcome.BestLoss)
		if run.Options.KeepBest {
			text += fmt.Sprintf("; --model %s gives those", shellWord(run.Folder))
		}
		text += "\n"
	}
	_, err := io.WriteString(w, text)
	return err
}
