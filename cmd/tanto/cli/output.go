package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/terminal"
)

// printJSON writes one line of JSON, leaving <, > and & in source code readable.
func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func isTerminal(stream any) bool {
	if escaping, is := stream.(terminal.Writer); is {
		stream = escaping.Raw
	}
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func wantsColour(w io.Writer) bool {
	return isTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// forDiffs returns a writer that changes no byte, so that a diff applies, unless it leads to a terminal.
func forDiffs(w io.Writer) io.Writer {
	if isTerminal(w) {
		return w
	}
	return terminal.Unescaped(w)
}

// progress shows the rate and time left of long work: as a bar on a terminal,
// and as a line every few seconds in a log.
type progress struct {
	w           io.Writer
	label, unit string
	bar         *progressbar.ProgressBar
	first       int64
	start, last time.Time
}

const logInterval = 5 * time.Second

func newProgress(w io.Writer, label, unit string) *progress {
	return &progress{w: w, label: label, unit: unit}
}

// update records that done of total units are finished. The rate counts from
// the first update, so resumed work does not inflate it.
func (p *progress) update(done, total int64, note string) {
	now := time.Now()
	if p.start.IsZero() {
		p.first, p.start, p.last = done, now, now
		if isTerminal(p.w) {
			p.bar = progressbar.NewOptions64(total,
				progressbar.OptionSetWriter(terminal.Unescaped(p.w)),
				progressbar.OptionSetWidth(16),
				progressbar.OptionThrottle(100*time.Millisecond),
				progressbar.OptionSetPredictTime(false),
				progressbar.OptionSetElapsedTime(false),
				progressbar.OptionShowDescriptionAtLineEnd(),
				progressbar.OptionClearOnFinish())
		}
	}
	if done <= p.first || (p.bar == nil && now.Sub(p.last) < logInterval) {
		return
	}
	p.last = now
	rate := float64(done-p.first) / now.Sub(p.start).Seconds()
	left := time.Duration(float64(total-done) / rate * float64(time.Second)).Round(time.Second)
	status := fmt.Sprintf("%s: %d/%d %s, %.0f/s, %s left", p.label, done, total, p.unit, rate, left)
	if note != "" {
		status += ", " + note
	}
	if p.bar == nil {
		fmt.Fprintln(p.w, status)
		return
	}
	p.bar.Describe(string(terminal.Escape([]byte(status))))
	_ = p.bar.Set64(done) // a display that fails must not stop the work
}

// clear removes the bar, so that a message can take its line.
func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
