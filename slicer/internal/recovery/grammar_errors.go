package recovery

import (
	"slices"

	"github.com/tanto-repair/tanto/slicer/internal/concrete"
	"github.com/tanto-repair/tanto/slicer/internal/validity"
)

// A parse by the grammar takes about as long as this many by esbuild.
const grammarCost = 4

// maskGrammarError masks the first error that only the grammar sees, and reports whether it could.
func (p *parser) maskGrammarError() bool {
	first := slices.IndexFunc(p.Nodes, func(n concrete.Node) bool { return isError(&n) })
	if first < 0 || !p.spend(2) || validity.FatalOffset(p.Grammar, p.text) >= 0 {
		return false
	}
	start, stop := int(p.Nodes[first].Start), int(p.Nodes[first].Stop)
	meaning := validity.Normalize(p.Grammar, p.text)
	improves := func(next masked, sameMeaning bool) bool {
		if !p.spend(1) || validity.FatalOffset(p.Grammar, next.text) >= 0 ||
			sameMeaning && validity.Normalize(p.Grammar, next.text) != meaning || !p.spend(grammarCost) {
			return false
		}
		nodes, hasErrors := concrete.Parse(p.Grammar, next.text)
		if errorCost(nodes) >= errorCost(p.Nodes) {
			return false
		}
		p.masked, p.Nodes, p.hasErrors = next, nodes, hasErrors
		return true
	}
	// A semicolon that the language inserts and the grammar does not.
	after := func(offset int) int { return pastBlanks(p.text, lineAt(p.text, offset).Stop) }
	for _, line := range slices.Compact([]int{lineAt(p.text, start).Start, after(start), lineAt(p.text, stop).Start, after(stop)}) {
		if line > 0 && improves(p.inserting(insertion{line, ";"}), true) {
			return true
		}
	}
	if p.respellOneKeyword(Span{start, stop}) {
		return true
	}
	code := codeOnly(p.text)
	for _, span := range slices.Concat(partsOfLine(code, start), partsOfLine(code, stop)) {
		if improves(p.filling(span, '$'), false) {
			p.Repaired = append(p.Repaired, p.spanInSource(span))
			return true
		}
	}
	return false
}
