package mend

import (
	"slices"

	"github.com/tanto-repair/tanto/slicer/internal/concrete"
	"github.com/tanto-repair/tanto/slicer/internal/validity"
)

// A parse by the grammar takes about as long as this many by esbuild.
const grammarCost = 4

// maskFault mends the first error that only the grammar sees, and reports whether it could.
func (m *mender) maskFault() bool {
	first := slices.IndexFunc(m.Nodes, func(n concrete.Node) bool { return isError(&n) })
	if first < 0 || !m.spend(2) || validity.Stuck(m.Grammar, m.text) >= 0 {
		return false
	}
	start, stop := int(m.Nodes[first].Start), int(m.Nodes[first].Stop)
	meaning := validity.Meaning(m.Grammar, m.text)
	improves := func(next draft, sameMeaning bool) bool {
		if !m.spend(1) || validity.Stuck(m.Grammar, next.text) >= 0 ||
			sameMeaning && validity.Meaning(m.Grammar, next.text) != meaning || !m.spend(grammarCost) {
			return false
		}
		nodes, faulty := concrete.Parse(m.Grammar, next.text)
		if damage(nodes) >= damage(m.Nodes) {
			return false
		}
		m.draft, m.Nodes, m.faulty = next, nodes, faulty
		return true
	}
	// A semicolon that the language inserts and the grammar does not.
	after := func(offset int) int { return pastBlanks(m.text, lineAt(m.text, offset).Stop) }
	for _, line := range slices.Compact([]int{lineAt(m.text, start).Start, after(start), lineAt(m.text, stop).Start, after(stop)}) {
		if line > 0 && improves(m.inserting(insertion{line, ";"}), true) {
			return true
		}
	}
	code := skeleton(m.text)
	for _, span := range slices.Concat(partsOfLine(code, start), partsOfLine(code, stop)) {
		if improves(m.filling(span, '$'), false) {
			m.Broken = append(m.Broken, m.spanInSource(span))
			return true
		}
	}
	return false
}
