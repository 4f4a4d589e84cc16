package depend

import (
	"iter"
	"slices"

	"github.com/tanto-repair/tanto/slicer/internal/heap"
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// query asks for the writes to one place.
type query struct {
	place  heap.Place
	inside bool // to the properties of its value, in place of the slot itself
	level  need // of the values written
}

type pendingKey struct {
	function int
	query
}

// read follows the value that node n reads from places.
func (s *slicer) read(n int, places []heap.Place, level need) {
	for q := range s.queries(places, level) {
		if !s.isOverwrittenProperty(n, q) {
			s.askAliases(n, q)
			continue
		}
		w := s.window(n, q, true)
		for _, alias := range s.aliases(q) {
			s.askWithin(n, alias, w)
		}
	}
}

// isOverwrittenProperty reports whether member n is assigned, in the same
// spelling, on every way to it. That hides earlier writes through any alias.
func (s *slicer) isOverwrittenProperty(n int, q query) bool {
	if q.place.Len != 1 || q.inside || s.Kind(n) != syntax.Member || s.budget <= 0 || !s.IsFixedProperty(n) {
		return false
	}
	_, overwritten := s.LastOverwrite(q.place, n)
	return overwritten && !slices.ContainsFunc(s.aliases(q), func(alias query) bool { return s.WrittenLater(alias.place) })
}

// queries yields what must be asked to know the value in places to a level.
func (s *slicer) queries(places []heap.Place, level need) iter.Seq[query] {
	return func(yield func(query) bool) {
		for _, p := range places {
			if level >= shallow && (p.Len > 0 || s.Variable(p) != nil) && !yield(query{p, false, level}) {
				return
			}
			if level < deep {
				continue
			}
			for _, method := range s.ImplicitMethods(p) {
				if !yield(query{method, false, deep}) {
					return
				}
			}
			if !yield(query{p, true, deep}) {
				return
			}
		}
	}
}

// aliases restates a query for each name of its place.
func (s *slicer) aliases(q query) []query {
	queries, known := s.restated[q]
	if known {
		return queries
	}
	purpose := heap.ReadSlot
	if q.inside {
		purpose = heap.ReadInside
	}
	places, complete := s.Aliases(q.place, purpose)
	for _, p := range places {
		queries = append(queries, query{p, q.inside, q.level})
		if slot, inherited := p.Prototype(); inherited {
			queries = append(queries, query{slot, false, shallow})
		}
	}
	if !complete {
		// Needing all that was put in the root reaches the aliases from their other end.
		queries = append(queries, wholeRoot(q.place)...)
	}
	s.budget -= len(queries) - 1
	s.restated[q] = queries
	return queries
}

// wholeRoot covers every query under the root of p.
func wholeRoot(p heap.Place) []query {
	root := heap.Place{Root: p.Root}
	return []query{{root, false, deep}, {root, true, deep}}
}

func (s *slicer) askAliases(n int, q query) {
	if s.budget <= 0 {
		s.askCoarsely(q.place)
		return
	}
	for _, alias := range s.aliasesAt(n, q) {
		s.ask(n, alias)
	}
}

// aliasesAt is aliases, less the objects that q's variable cannot hold at node n.
func (s *slicer) aliasesAt(n int, q query) []query {
	if q.place.Len == 0 && !q.inside {
		return []query{q}
	}
	places, narrowed := s.Narrowed(q.place, n)
	if !narrowed {
		return s.aliases(q)
	}
	queries := []query{q}
	for _, q.place = range places {
		queries = append(queries, s.aliases(q)...)
	}
	return queries
}

// askCoarsely takes all writes under the root of p and of its aliases, wherever they are.
func (s *slicer) askCoarsely(p heap.Place) {
	if s.coarse[p.Root] {
		return
	}
	s.coarse[p.Root] = true
	for _, whole := range wholeRoot(p) {
		s.askAnywhere(whole)
		for _, alias := range s.aliases(whole) {
			s.later(func() { s.askCoarsely(alias.place) })
		}
	}
}

// ask takes the writes that can reach node n.
func (s *slicer) ask(n int, q query) {
	if s.Varies(q.place) {
		s.askWithin(n, q, s.window(n, q, q.place.Len == 0 && !q.inside))
	}
}

func (s *slicer) askWithin(n int, q query, within window) {
	if s.budget--; s.budget <= 0 {
		s.askCoarsely(q.place)
		return
	}
	function := s.Function(n)
	reaches := func(w *heap.Write) bool { return s.Reaches(w.Node, n) }
	for _, w := range s.writes(function, q).take(within.since, within.until, reaches) {
		s.take(w, q.level)
	}
	s.takeUnordered(heap.Untracked, q)
	if within.overwritten {
		return
	}
	s.input(function, q)
	// The place outlived the call that made it, as a closure's variable or a returned object does.
	if owner := s.Owner(q.place); !s.IsThis(q.place) && !s.Contains(owner, n) {
		for _, w := range s.writes(owner, q).takeAll() {
			s.take(w, q.level)
		}
		s.inputOfOwner(q)
	}
}

// window holds the times of the writes in a function that can reach a read.
type window struct {
	since, until int
	overwritten  bool // one of them hides all that come from outside
}

func (s *slicer) window(n int, q query, canOverwrite bool) window {
	var last heap.Overwrite
	overwritten := false
	if canOverwrite {
		last, overwritten = s.LastOverwrite(q.place, n)
	}
	// A later write can come round a loop, unless each turn passes the overwrite.
	until := s.Time(n)
	for loop := s.LoopAround(n); loop != syntax.None; loop = s.LoopAround(loop) {
		if overwritten && loop != last.Statement && s.Contains(loop, last.Statement) {
			break
		}
		until = s.Time(loop)
	}
	return window{last.Since, until, overwritten}
}

// askAnywhere takes the writes that can reach a read whose time is unknown.
func (s *slicer) askAnywhere(q query) {
	if s.askedAnywhere[q] {
		return
	}
	s.askedAnywhere[q] = true
	s.budget--
	s.takeUnordered(heap.Anywhere, q)
	s.inputOfOwner(q)
	for _, q.place = range s.supplied(q, 0) {
		if s.budget <= 0 {
			s.askCoarsely(q.place)
			continue
		}
		for _, alias := range s.aliases(q) {
			s.later(func() { s.askAnywhere(alias) })
		}
	}
}

func (s *slicer) inputOfOwner(q query) {
	if s.IsParameter(q.place) {
		q.place.Instance = 0
		s.input(s.Owner(q.place), q)
	}
}

// takeUnordered takes writes that were not reached through a call, and so need all the calls of their functions.
func (s *slicer) takeUnordered(list int, q query) {
	for _, w := range s.writes(list, q).takeAll() {
		s.take(w, q.level)
		s.keepCallers(s.Function(w.Node), s.Owner(q.place))
	}
}

// writes holds those of a function's writes for q that are not yet taken.
func (s *slicer) writes(function int, q query) *candidates[*heap.Write] {
	if !s.HasWrites(function, q.place, q.inside) {
		return nil
	}
	key := pendingKey{function, q}
	left, known := s.pending[key]
	if !known {
		found, searched := s.Writes(function, q.place, q.inside)
		if s.budget -= searched / 4; len(found) > 0 {
			left = newCandidates(found, func(w *heap.Write) int { return s.Time(w.Node) })
		}
		s.pending[key] = left
	}
	return left
}

// take puts a write in the slice, with its value to the given level.
func (s *slicer) take(w *heap.Write, level need) {
	if s.took[w.Index] >= level {
		return
	}
	s.took[w.Index] = level
	s.later(func() {
		if w.Effect == nil {
			s.demand(w.Node, s.writerNeed(w.Node, level))
			s.keepTarget(w)
			return
		}
		s.keepSite(w.Site)
		if s.taken[w.Effect] < level {
			s.taken[w.Effect] = level
			for _, inner := range w.Effect.Writes {
				s.take(inner, level)
			}
		}
	})
}

// keepTarget keeps the part of a declaration's pattern that makes a write.
func (s *slicer) keepTarget(w *heap.Write) {
	if variable := s.Variable(w.Place); variable != nil && w.Place.Len == 0 {
		first, _ := slices.BinarySearch(variable.Declarations, w.Node)
		if first < len(variable.Declarations) && s.Contains(w.Node, variable.Declarations[first]) {
			s.keep(variable.Declarations[first])
		}
	}
}

// writerNeed is the level for nodes that store their value, and run for those that change a place otherwise.
func (s *slicer) writerNeed(n int, level need) need {
	return pick(s.Kind(n) == syntax.Call && s.Kind(s.Parent(n)) != syntax.Array || s.Nodes[n].Field == "left", run, level)
}
