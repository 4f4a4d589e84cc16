package mend

import (
	"slices"

	"github.com/tanto-repair/tanto/slicer/internal/concrete"
	"github.com/tanto-repair/tanto/slicer/internal/validity"
)

// repair fills a span with one byte, inserts text after it, or both.
type repair struct {
	Span
	fill byte
	text string
}

func inserting(at int, text string) repair { return repair{Span: Span{at, at}, text: text} }

// masking turns a span into one identifier.
func masking(span Span) repair { return repair{Span: span, fill: '$'} }

func (r repair) apply(d draft) draft {
	if r.fill != 0 {
		d = d.filling(r.Span, r.fill)
	}
	if r.text != "" {
		d = d.inserting(insertion{r.Stop, r.text})
	}
	return d
}

// mendErrors repairs the syntax errors that esbuild meets, one by one. Left
// alone, the grammar's recovery can swallow the statements around them.
func (m *mender) mendErrors() {
	before := m.draft
	for stuck := validity.Stuck(m.Grammar, m.text); stuck >= 0; {
		best, next, found := m.bestRepair(stuck)
		if !found {
			break
		}
		m.Broken = append(m.Broken, m.spanInSource(best.Span))
		m.draft, stuck = best.apply(m.draft), next
	}
	if len(m.Broken) == 0 {
		return
	}
	if nodes, faulty := concrete.Parse(m.Grammar, m.text); nodes != nil {
		m.Nodes, m.faulty = nodes, faulty
	} else {
		m.draft, m.Broken = before, nil
	}
}

// A repair that takes the parser this many bytes further is taken to be right.
const convincingBytes = 1 << 10

// bestRepair finds the repair after which the parser gets furthest, and the offset of that, or -1 for the whole way.
func (m *mender) bestRepair(stuck int) (best repair, next int, found bool) {
	code := skeleton(m.text)
	closers := slices.Concat(braceRepairs(code, stuck), tagRepairs(m.text, code, stuck))
	if len(closers) > 0 {
		m.spend(grammarCost)
	}
	furthest := lineAt(m.text, stuck).Stop
	for i, r := range slices.Concat(closers, repairsNear(m.text, code, stuck)) {
		if !m.spend(1) {
			break
		}
		stops := validity.Stuck(m.Grammar, r.apply(m.draft).text)
		reached := stops - len(r.text)
		switch isCloser := i < len(closers); {
		case stops < 0, reached > stuck+convincingBytes && reached < len(m.text) && i >= len(closers):
			return r, stops, true
		case reached == len(m.text) && !isCloser:
			// To run out of text is the least of progress: a repair that opens something does it.
			if !found && stuck < len(m.text) {
				best, next, found = r, stops, true
			}
		case reached > furthest, isCloser && !found && reached == stuck && stuck == len(m.text):
			best, next, found, furthest = r, stops, true, reached
		}
	}
	return best, next, found
}
