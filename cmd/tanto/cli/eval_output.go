package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
)

// part is a row of a table: some of the pairs, and their scores.
type part[T any] struct {
	name   string
	scores T
}

// partsOf lists a breakdown in the order of printing. It leaves out a language that is the only one.
func partsOf[T any](b engine.Breakdown[T]) []part[T] {
	parts := []part[T]{{"small fixes", b.Small}, {"deletions", b.Deletions}, {"no deletions", b.NoDeletions}}
	lowEnd := func(size string) (tokens int) {
		_, _ = fmt.Sscanf(size, "%d", &tokens) // each size starts with a number
		return tokens
	}
	for _, size := range slices.SortedFunc(maps.Keys(b.BySize), func(a, b string) int { return cmp.Compare(lowEnd(a), lowEnd(b)) }) {
		parts = append(parts, part[T]{size + " tokens", b.BySize[size]})
	}
	for _, language := range slices.Sorted(maps.Keys(b.ByLanguage)) {
		if len(b.ByLanguage) > 1 {
			parts = append(parts, part[T]{language, b.ByLanguage[language]})
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(b.ByKind)) {
		parts = append(parts, part[T]{"kind " + strings.Join(strings.Fields(kind), " "), b.ByKind[kind]})
	}
	return parts
}

func percentages(a engine.Accuracy) string {
	return fmt.Sprintf("%5.1f %5.1f %5.1f", 100*a.Top1, 100*a.Top3, 100*a.Top5)
}

// writeScores writes a table of the parts that have samples.
func writeScores(text *strings.Builder, heading string, parts []part[engine.Scores]) {
	width := len(heading)
	for _, p := range parts {
		width = max(width, utf8.RuneCountInString(p.name))
	}
	const layout = "%-*s %7v   %17s   %17s   %17s\n"
	fmt.Fprintf(text, layout, width, heading, "samples", "strict", "lenient", "location")
	for _, p := range parts {
		if s := p.scores; s.Samples > 0 {
			fmt.Fprintf(text, layout, width, p.name, s.Samples, percentages(s.Strict), percentages(s.Lenient), percentages(s.Location))
		}
	}
}

func printEvaluation(w io.Writer, e *engine.Evaluation, top int) error {
	var text strings.Builder
	parts := []part[engine.Scores]{{"all", e.Scores}, {"one node", e.OneNode}}
	for op := data.AddNode; op <= data.RepVal; op++ {
		parts = append(parts, part[engine.Scores]{"  " + op.String(), e.ByEdit[op.String()]})
	}
	writeScores(&text, "Top-1/3/5, %", append(parts, []part[engine.Scores]{{"  lines kept", e.NoLineRemoved}, {"other", e.ByEdit[data.None.String()]}}...))
	fmt.Fprintf(&text, "\n%-12s %9s %10s %11s\n", "Best score", "coverage", "precision", "mean score")
	for _, c := range e.Confidence {
		fmt.Fprintf(&text, "from %-7.1f %8.1f%% %9.1f%% %10.1f%%\n", c.Threshold, 100*c.Coverage, 100*c.Precision, 100*c.MeanScore)
	}
	fmt.Fprintf(&text, "\nWith 95%% confidence, strict top-1 is %.1f to %.1f%% and top-5 %.1f to %.1f%%.\n",
		100*e.StrictLow.Top1, 100*e.StrictHigh.Top1, 100*e.StrictLow.Top5, 100*e.StrictHigh.Top5)
	if top == 25 {
		fmt.Fprintf(&text, "Strict top-25 is %.1f%% (%.1f to %.1f%%).\n", 100*e.Strict.Top25, 100*e.StrictLow.Top25, 100*e.StrictHigh.Top25)
	}
	fmt.Fprintf(&text, "Of the model's %d best answers, %.1f%% parse. The best patch has the new tokens for %.1f%% of the %d fixes that bring some.\n",
		top, 100*e.Parsing, 100*e.NewTokens.Predicted.Top1, e.NewTokens.Samples)
	if e.Lenient != e.Strict {
		fmt.Fprintf(&text, "UNKNOWN, which is no patch, is %.0f%%, %.0f%% and %.0f%% of the lenient top-1, top-3 and top-5 hits.\n",
			100*e.UnknownShare.Top1, 100*e.UnknownShare.Top3, 100*e.UnknownShare.Top5)
	}
	if e.Unusable > 0 {
		fmt.Fprintf(&text, "Pairs whose source or line was refused, counted as misses: %d.\n", e.Unusable)
	}
	text.WriteString("\n")
	writeScores(&text, "Parts of all", partsOf(e.Breakdown))
	writeCalibration(&text, e.Calibration)
	_, err := io.WriteString(w, text.String())
	return err
}

func writeCalibration(text *strings.Builder, c engine.Calibration) {
	if c.Samples == 0 {
		return
	}
	fmt.Fprintf(text, "\n%-12s %9s %10s %11s\n", "All pairs", "samples", "precision", "mean score")
	for _, bin := range c.Bins {
		if bin.Samples > 0 {
			fmt.Fprintf(text, "%.1f to %-5.1f %9d %9.1f%% %10.1f%%\n", bin.From, bin.From+1/float64(len(c.Bins)), bin.Samples, 100*bin.Precision, 100*bin.MeanScore)
		}
	}
	fmt.Fprintf(text, "The expected calibration error of the best patch's score is %.1f points.\n", 100*c.Error)
}

// describeDifference gives a difference and its interval in points.
func describeDifference(mean, low, high float64) string {
	return fmt.Sprintf("%+5.1f (%+.1f to %+.1f)", 100*mean, 100*low, 100*high)
}

func printComparison(w io.Writer, entrants []*entrant, c *engine.Comparison, top int) error {
	var text strings.Builder
	for i, e := range entrants {
		fmt.Fprintf(&text, "Model %d is %s", i+1, e.Name)
		if s := e.Scores; s != nil {
			fmt.Fprintf(&text, ": lenient top-1/3/5 %.1f/%.1f/%.1f%%, calibration error %.1f points",
				100*s.Lenient.Top1, 100*s.Lenient.Top3, 100*s.Lenient.Top5, 100*s.Calibration.Error)
		}
		text.WriteString("\n")
	}
	text.WriteString("Differences are from model 1, in points, with a paired 95% interval.\n\n")

	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "Strict, %\tsamples\tmodel\t top-1     3     5\ttop-1 difference\ttop-5 difference")
	if top == 25 {
		fmt.Fprint(table, "\ttop-25\ttop-25 difference")
	}
	parts := []part[engine.PairedScores]{{"all", c.PairedScores}, {"one node", c.OneNode}, {"  lines kept", c.NoLineRemoved}}
	for _, p := range append(parts, partsOf(c.Breakdown)...) {
		for i, m := range p.scores.Models {
			if p.scores.Samples == 0 {
				break
			}
			start, differences := fmt.Sprintf("%s\t%7d", p.name, p.scores.Samples), [3]string{}
			if i > 0 {
				d, low, high := m.Difference, m.DifferenceLow, m.DifferenceHigh
				start, differences = "\t", [3]string{
					describeDifference(d.Top1, low.Top1, high.Top1), describeDifference(d.Top5, low.Top5, high.Top5), describeDifference(d.Top25, low.Top25, high.Top25),
				}
			}
			fmt.Fprintf(table, "\n%s\t%5d\t %s\t%s\t%s", start, i+1, percentages(m.Strict), differences[0], differences[1])
			if top == 25 {
				fmt.Fprintf(table, "\t%6.1f\t%s", 100*m.Strict.Top25, differences[2])
			}
		}
	}
	fmt.Fprint(table, "\n\nFixed by these models alone\tfirst patch\tamong five\n")
	for _, overlap := range c.Overlap {
		var numbers []string
		for _, model := range overlap.Models {
			numbers = append(numbers, fmt.Sprint(model+1))
		}
		fmt.Fprintf(table, "%s\t%11d\t%10d\n", cmp.Or(strings.Join(numbers, ", "), "none"), overlap.Top1, overlap.Top5)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := io.WriteString(w, text.String())
	return err
}
