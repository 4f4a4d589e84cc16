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

func (r repair) apply(d masked) masked {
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
	before := p.masked
	for errorAt := validity.FatalOffset(p.Grammar, p.text); errorAt >= 0; {
		best, next, found := p.bestRepair(errorAt)
		if !found {
			break
		}
		p.Repaired = append(p.Repaired, p.spanInSource(best.Span))
		p.masked, errorAt = best.apply(p.masked), next
	}
	if len(p.Repaired) == 0 {
		return
	}
	if nodes, hasErrors := concrete.Parse(p.Grammar, p.text); nodes != nil {
		p.Nodes, p.hasErrors = nodes, hasErrors
	} else {
		p.masked, p.Repaired = before, nil
	}
}

// A repair that takes the parser this many bytes further is taken to be right.
const enoughProgress = 1 << 10

// bestRepair finds the repair after which the parser gets furthest, and the offset of that, or -1 for the whole way.
func (p *parser) bestRepair(errorAt int) (best repair, next int, found bool) {
	code := codeOnly(p.text)
	closers := slices.Concat(braceRepairs(code, errorAt), tagRepairs(p.text, code, errorAt))
	if len(closers) > 0 {
		p.spend(grammarCost)
	}
	furthest := lineAt(p.text, errorAt).Stop
	for i, r := range slices.Concat(closers, repairsNear(p.text, code, errorAt)) {
		if !p.spend(1) {
			break
		}
		stops := validity.FatalOffset(p.Grammar, r.apply(p.masked).text)
		reached := stops - len(r.text)
		switch isCloser := i < len(closers); {
		case stops < 0, reached > errorAt+enoughProgress && reached < len(p.text) && i >= len(closers):
			return r, stops, true
		case reached == len(p.text) && !isCloser:
			// An error at the end of the file is weak evidence: any repair that opens a bracket moves it there.
			if !found && errorAt < len(p.text) {
				best, next, found = r, stops, true
			}
		case reached > furthest, isCloser && !found && reached == errorAt && errorAt == len(p.text):
			best, next, found, furthest = r, stops, true, reached
		}
	}
	return best, next, found
}
