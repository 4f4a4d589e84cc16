package depend

import (
	"math"

	"github.com/tanto-repair/tanto/slicer/internal/heap"
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// readQuery is a query that a node makes, for itself or for a function that it runs.
type readQuery struct {
	node int
	query
	window
	anytime bool   // no order holds between it and the writes
	bound   bool   // of the receiver that bind gave to the method that the node calls
	input   *input // what the function that the node runs is asking
}

// input gathers the reads that reach the start of a function with one query.
type input struct{ readQueries []*readQuery }

// readKey indexes reads by function, root and first property. In place of a
// function, heap.Anywhere and heap.Untracked hold what those lists of writes reach.
type readKey struct {
	function int
	root     int32
	head     heap.Name
}

// everyHead is the head of the key that holds all the reads of a root.
const everyHead heap.Name = -1

// readIndex holds every query that a backward slice could make, so that a write can find its readers.
type readIndex struct {
	*slicer
	reads     map[readKey][]*readQuery
	inputs    map[pendingKey]*input
	inputsOf  map[int]int
	escapes   map[int]bool
	untracked map[int32]bool // roots of such writes
}

func (a *Analysis) indexReads() *readIndex {
	x := &readIndex{a.newSlicer(), map[readKey][]*readQuery{}, map[pendingKey]*input{}, map[int]int{}, map[int]bool{}, map[int32]bool{}}
	for _, w := range a.AllWrites {
		if w.Untracked {
			x.untracked[w.Place.Root] = true
		}
	}
	x.budget += 2 * baseBudget // this is every slice of the file in one
	for n := 1; n < len(a.Nodes); n++ {
		x.visit(n)
		x.finish()
	}
	return x
}

// greatestNeed is the most that the parent of n can need of it.
func (s *slicer) greatestNeed(n int) need {
	if s.unknownCallOn(n) != syntax.None {
		return deep
	}
	if kind := s.Kind(s.Parent(n)); syntax.IsCast(kind) || kind == syntax.EnumMember || s.Kind(n) == syntax.TypeName {
		return deep
	}
	return s.operandNeed(s.Parent(n), n, deep)
}

// unknownCallOn is the call of unknown code that has n as its receiver and so reads all of it, or None.
func (s *slicer) unknownCallOn(n int) int {
	if s.Nodes[n].Field != "object" || s.Kind(n) == syntax.This {
		return syntax.None
	}
	call := s.Parent(s.Wrapped(s.Parent(n)))
	if receiver, _ := s.Method(call); receiver != n || s.Resolved(call) {
		return syntax.None
	}
	return call
}

func (x *readIndex) visit(n int) {
	read := func(places []heap.Place, level need) {
		for q := range x.queries(places, level) {
			r := readQuery{node: n, query: q}
			if x.isOverwrittenProperty(n, q) {
				r.window = x.window(n, q, true)
			}
			x.addAliases(r)
		}
	}
	switch x.Kind(n) {
	case syntax.Identifier, syntax.Shorthand, syntax.This, syntax.Member, syntax.Subscript, syntax.Call, syntax.New:
		read(x.Places(n), x.greatestNeed(n))
		for _, binding := range x.Bindings(n) {
			for q := range x.queries(x.Places(binding.Receiver), deep) {
				x.addAliases(readQuery{node: n, query: q, bound: true})
			}
		}
	case syntax.Declarator, syntax.Assignment:
		x.parts(x.First(n), x.Places(x.Last(n)), deep, read)
	case syntax.Parameters:
		for parameter := range x.Children(n) {
			x.parts(parameter, []heap.Place{x.ParameterPlace(parameter)}, deep, read)
		}
	}
}

func (x *readIndex) addAliases(r readQuery) {
	for _, r.query = range x.aliasesAt(r.node, r.query) {
		x.add(r)
	}
}

func (x *readIndex) addToIndex(function int, r *readQuery) {
	for _, head := range []heap.Name{r.place.Path[0], everyHead} {
		key := readKey{function, r.place.Root, head}
		x.reads[key] = append(x.reads[key], r)
	}
}

func (x *readIndex) addUnordered(function int, r readQuery) {
	r.since, r.until, r.anytime = 0, math.MaxInt, true
	x.addToIndex(function, &r)
}

// add mirrors slicer.ask.
func (x *readIndex) add(r readQuery) {
	if !x.Varies(r.place) {
		return
	}
	x.budget--
	function := x.Function(r.node)
	if !r.overwritten {
		r.window = x.window(r.node, r.query, r.place.Len == 0 && !r.inside)
	}
	x.addToIndex(function, &r)
	if x.untracked[r.place.Root] {
		x.addToIndex(heap.Untracked, &r)
	}
	if r.overwritten {
		return
	}
	x.addInput(function, &r)
	if owner := x.Owner(r.place); !x.IsThis(r.place) && !x.Contains(owner, r.node) {
		x.addUnordered(owner, r)
		x.addInputOfOwner(r)
	} else if owner != function && x.runsLater(function) {
		x.addInputOfOwner(r)
	}
}

// addSupplied lets a closure that can run at any time see all writes to the arguments that it captured.
func (x *readIndex) addSupplied(r readQuery) {
	for _, supplied := range x.supplied(r.query, 0) {
		for _, r.query = range x.aliases(query{supplied, r.inside, r.level}) {
			x.addUnordered(heap.Anywhere, r)
		}
	}
}

func (x *readIndex) addInputOfOwner(r readQuery) {
	if x.IsParameter(r.place) {
		r.place.Instance = 0
		x.addInput(x.Owner(r.place), &r)
	}
}

func (x *readIndex) runsLater(function int) bool {
	later, known := x.escapes[function]
	if !known {
		later = x.Escapes(function) || x.HasKeyword(function, "*")
		x.escapes[function] = later
	}
	return later
}

// addInput restates a readQuery at the sites of its function.
func (x *readIndex) addInput(function int, r *readQuery) {
	if !x.Crosses(r.place, function) {
		return
	}
	key, passed := pendingKey{function, r.query}, x.isPassed(function, r.query)
	overLimit := x.inputs[key] == nil && (x.inputsOf[function] >= maxInputs || x.budget <= 0)
	if !passed && (overLimit || x.runsLater(function)) {
		x.addUnordered(heap.Anywhere, *r)
		x.addSupplied(*r)
	}
	switch {
	case !overLimit:
	case passed || x.IsReceiver(r.place, function):
		key.query = wholeRoot(r.place)[1]
	default:
		return
	}
	if known := x.inputs[key]; known != nil {
		known.readQueries = append(known.readQueries, r)
		return
	}
	fresh := &input{[]*readQuery{r}}
	x.inputs[key] = fresh
	x.inputsOf[function]++
	if passed && key.place.Len == 0 && !key.inside {
		return // the argument itself, which needs no place
	}
	x.later(func() {
		for _, site := range x.SitesOf(function) {
			restated := readQuery{node: site.Node, query: key.query, input: fresh}
			places, passed := x.Passed(key.place, site)
			for _, restated.place = range places {
				if passed || x.IsThis(restated.place) {
					x.addAliases(restated)
				} else {
					x.add(restated)
					for _, supplied := range x.supplied(restated.query, site.Node) {
						x.addAliases(readQuery{node: site.Node, query: query{supplied, key.inside, key.level}, input: fresh})
					}
				}
			}
		}
	})
}
