package depend

import (
	"github.com/tanto-repair/tanto/slicer/internal/heap"
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// Exported returns, indexed by node, some exports of the file and what can
// affect them. They are given as nodes of export statements, and as places
// under module.exports. Exported functions and classes are kept whole.
func (a *Analysis) Exported(nodes []int, places []heap.Place) []bool {
	s := a.newSlicer()
	for _, n := range nodes {
		s.demand(n, deep)
		if s.Kind(n) == syntax.ExportSpecifier {
			n = s.Child(n, "name")
		}
		if variable := s.Variables[n]; variable != nil {
			for _, leaf := range variable.Declarations {
				s.keep(leaf)
			}
		}
		places = append(places, s.Places(n)...)
	}
	for _, p := range places {
		s.askAtAnyTime(p)
	}
	s.finish()
	return s.kept
}

// askAtAnyTime keeps all that an importer can see of a place.
func (s *slicer) askAtAnyTime(p heap.Place) {
	for holder := p; holder.Len > 0; {
		holder = holder.Holder()
		for _, alias := range s.aliases(query{holder, false, shallow}) {
			s.askAnywhere(alias)
		}
	}
	for q := range s.queries([]heap.Place{p}, deep) {
		for _, alias := range s.aliases(q) {
			s.askAnywhere(alias)
		}
	}
	for _, callable := range s.CallablesIn(p) {
		s.demand(callable, deep)
		for n := callable; n < s.Nodes[callable].End; n++ {
			if syntax.IsFunction(s.Kind(n)) {
				s.markEscaping(n)
				s.keepWhole(n)
			}
		}
	}
}
