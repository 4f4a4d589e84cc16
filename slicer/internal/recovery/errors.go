package recovery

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

// repairErrors repairs the syntax errors that esbuild meets, one by one. Left
// alone, the grammar's recovery can swallow the statements around them.
func (p *parser) repairErrors() {
	before := p.draft
	for stuck := validity.Stuck(p.Grammar, p.text); stuck >= 0; {
		best, next, found := p.bestRepair(stuck)
		if !found {
			break
		}
		p.Broken = append(p.Broken, p.spanInSource(best.Span))
		p.draft, stuck = best.apply(p.draft), next
	}
	if len(p.Broken) == 0 {
		return
	}
	if nodes, faulty := concrete.Parse(p.Grammar, p.text); nodes != nil {
		p.Nodes, p.faulty = nodes, faulty
	} else {
		p.draft, p.Broken = before, nil
	}
}

// A repair that takes the parser this many bytes further is taken to be right.
const convincingBytes = 1 << 10

// bestRepair finds the repair after which the parser gets furthest, and the offset of that, or -1 for the whole way.
func (p *parser) bestRepair(stuck int) (best repair, next int, found bool) {
	code := skeleton(p.text)
	closers := slices.Concat(braceRepairs(code, stuck), tagRepairs(p.text, code, stuck))
	if len(closers) > 0 {
		p.spend(grammarCost)
	}
	furthest := lineAt(p.text, stuck).Stop
	for i, r := range slices.Concat(closers, repairsNear(p.text, code, stuck)) {
		if !p.spend(1) {
			break
		}
		stops := validity.Stuck(p.Grammar, r.apply(p.draft).text)
		reached := stops - len(r.text)
		switch isCloser := i < len(closers); {
		case stops < 0, reached > stuck+convincingBytes && reached < len(p.text) && i >= len(closers):
			return r, stops, true
		case reached == len(p.text) && !isCloser:
			// To run out of text is the least of progress: a repair that opens something does it.
			if !found && stuck < len(p.text) {
				best, next, found = r, stops, true
			}
		case reached > furthest, isCloser && !found && reached == stuck && stuck == len(p.text):
			best, next, found, furthest = r, stops, true, reached
		}
	}
	return best, next, found
}
