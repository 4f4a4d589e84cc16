package features

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/internal/hunks"
	"github.com/tanto-repair/tanto/data/internal/slips"
)

const (
	// Several slips go into one copy of a source, which is then parsed once. They are at least so many lines apart.
	linesBetweenSlips = 12
	// A small source needs a copy for each slip, but is quick to parse. This bounds the bytes of all copies.
	mostMutatedBytes = 40_000
)

// spanGroup makes examples of up to so many unchanged lines, and so many mutants, of a source that is taken to be right.
func (f Featuriser) spanGroup(source *data.Source, soundLines, mutants int, random *rand.Rand) (examples []*Example) {
	file := f.newTable(source).newSpanFile(source)
	if len(file.tokens) == 0 || len(source.Tree.SyntaxErrors()) > 0 {
		return nil
	}
	file.isSliced = file.isSliced && random.IntN(slicedInTraining) == 0
	injector := slips.New(source.Tree, file.types)
	for try := 0; len(examples) < soundLines && try < 4*soundLines; try++ {
		// Slips favour some kinds of line. If unchanged lines did not, the kind alone would look like a bug.
		line := 1 + random.IntN(int(file.tokens[len(file.tokens)-1].line))
		if random.IntN(5) < 3 {
			if slip, found := injector.Draw(random); found {
				line = source.Tree.Line(slip.Start)
			}
		}
		if !file.CanJudge(line) {
			continue
		} else if c, err := file.context(line); err == nil {
			example, _ := c.label(&labeller{}, mutantFix, 0)
			examples = append(examples, example)
		}
	}
	var waiting []slips.Slip
	for range 2 * mutants {
		if slip, found := injector.Draw(random); found && len(waiting) < mutants && !slices.Contains(waiting, slip) {
			waiting = append(waiting, slip)
		}
	}
	for parsed := 0; len(waiting) > 0 && parsed < mostMutatedBytes; parsed += len(source.Tree.Source) {
		var together []slips.Slip
		together, waiting = file.takeDistant(waiting)
		examples = append(examples, file.inject(source, together)...)
	}
	return examples
}

// takeDistant returns some slips that are far from each other, in the source's order, and the rest.
func (f *spanFile) takeDistant(all []slips.Slip) (distant, rest []slips.Slip) {
	for _, slip := range all {
		first, last := f.tree.Line(slip.Start), f.tree.Line(slip.End)
		if slices.ContainsFunc(distant, func(other slips.Slip) bool {
			return f.tree.Line(other.Start) < last+linesBetweenSlips && first < f.tree.Line(other.End)+linesBetweenSlips
		}) {
			rest = append(rest, slip)
		} else {
			distant = append(distant, slip)
		}
	}
	slices.SortFunc(distant, func(a, b slips.Slip) int { return a.Start - b.Start })
	return distant, rest
}

// inject puts slips into the file's source, and returns the example that undoes each.
func (f *spanFile) inject(source *data.Source, together []slips.Slip) (examples []*Example) {
	text, starts, copied := make([]byte, 0, len(f.tree.Source)+100), make([]int, len(together)), 0
	for i, slip := range together {
		text = append(text, f.tree.Source[copied:slip.Start]...)
		starts[i], text, copied = len(text), append(text, slip.Text...), slip.End
	}
	buggy, err := source.Reparse(append(text, f.tree.Source[copied:]...))
	if err != nil || len(buggy.Tree.SyntaxErrors()) > 0 {
		return nil
	}
	mutant := f.newSpanFile(buggy)
	mutant.isSliced = f.isSliced
	for i, slip := range together {
		original := string(f.tree.Source[slip.Start:slip.End])
		prefix, _ := hunks.CommonEnds(original, slip.Text)
		at := starts[i] + prefix
		// The line of a missing statement is the one after it.
		if strings.Count(original, "\n") > strings.Count(slip.Text, "\n") {
			at = len(buggy.Tree.Source) - len(bytes.TrimLeft(buggy.Tree.Source[at:], " \t\r\n"))
		}
		c := mutant.compare(starts[i], starts[i]+len(slip.Text), f.tree, slip.Start, slip.End)
		if example := c.label(buggy.Tree.Line(at), mutantFix, 0); example != nil {
			examples = append(examples, example)
		}
	}
	return examples
}
