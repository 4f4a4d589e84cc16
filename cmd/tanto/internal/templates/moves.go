package templates

import "slices"

// moveStatement moves a statement past its neighbours, or into or out of a block.
func moveStatement(s *site, n int) {
	if !s.isListed(n) || !s.startsHere(n) || s.is(n, "function_declaration", "import_statement", "export_statement", "class_declaration") || s.size(n) > 60 {
		return
	}
	for distance, weight := range []float64{0.12, 0.03} {
		s.move(weight, n, s.sibling(n, -distance-1), before)
		s.move(weight, n, s.sibling(n, distance+1), after)
	}
	if block := s.parent(n); s.is(block, "statement_block") && s.function(n) != s.parent(block) {
		outer := block
		for outer > 0 && !s.isListed(outer) {
			outer = s.parent(outer)
		}
		weightIf := func(atEdge bool) float64 {
			if atEdge {
				return 0.15
			}
			return 0.04
		}
		s.move(weightIf(s.sibling(n, -1) == none), n, outer, before)
		s.move(weightIf(s.sibling(n, 1) == none), n, outer, after)
	}
	for _, direction := range []int{-1, 1} {
		neighbour := s.sibling(n, direction)
		if !s.is(neighbour, "if_statement") && !s.is(neighbour, loopKinds...) {
			continue
		}
		body := max(s.child(neighbour, "body"), s.child(neighbour, "consequence"))
		if statements := s.children(body); s.is(body, "statement_block") && len(statements) > 0 {
			s.move(0.08, n, statements[0], before)
			s.move(0.08, n, statements[len(statements)-1], after)
		}
	}
}

type side bool

const before, after side = false, true

// move puts statement n beside another one.
func (s *site) move(weight float64, n, other int, where side) {
	if other <= 0 {
		return
	}
	moved := s.reindented(s.text(n), n, other)
	at, inserted := s.Nodes[other].Start, moved+s.separator(other)
	if where == after {
		at, inserted = s.Nodes[other].Stop, s.separator(other)+moved
	}
	if start, end := s.wholeLines(n); at <= start {
		s.splice(weight, at, end, inserted+string(s.Source[at:start]))
	} else {
		s.splice(weight, start, at, string(s.Source[end:at])+inserted)
	}
}

// sibling is the statement so many places after n, or none.
func (t tree) sibling(n, places int) int {
	if !t.isListed(n) {
		return none
	}
	siblings := t.children(t.parent(n))
	if i := slices.Index(siblings, n) + places; 0 <= i && i < len(siblings) && t.isListed(siblings[i]) {
		return siblings[i]
	}
	return none
}

// lastStatement is that of a block, or n itself if it is no block.
func (t tree) lastStatement(n int) int {
	if statements := t.children(n); t.is(n, "statement_block") && len(statements) > 0 {
		return statements[len(statements)-1]
	}
	return n
}
