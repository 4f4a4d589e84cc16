package depend

import (
	"slices"

	"github.com/tanto-repair/tanto/slicer/internal/heap"
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// function is the state of one function in one slice.
type function struct {
	inputs      []query
	asked       map[query]bool
	sites       []*heap.Site // the active ones
	results     need
	escaping    bool // it can run at a time that the file does not show
	callersKept bool
	whole       bool // all its statements are kept
	failing     bool // what can make it throw is kept
}

// Past this many inputs, a function is taken to read the whole of its
// arguments, and outer variables at any time. That keeps the work linear in the
// number of calls, and ends the paths that recursion over a structure grows.
const maxInputs = 64

func (s *slicer) function(n int) *function {
	if s.functions[n] == nil {
		s.functions[n] = &function{asked: map[query]bool{}}
	}
	return s.functions[n]
}

// call follows a node into the functions that it runs, apart from callbacks under skip.
func (s *slicer) call(n int, level need, skip int) {
	for _, site := range s.SitesAt(n) {
		switch {
		case site.Kind == heap.Direct:
			s.activate(site)
			s.results(site.Function, level)
		case skip == syntax.None || !s.Contains(skip, site.Function):
			s.activate(site)
			s.results(site.Function, pick(s.Resolved(n) && level == run, run, deep))
			if level > run && s.GlobalName(s.First(n)) == "Promise" { // its value goes through resolve or reject
				s.keepUses(site.Function, 0)
				s.keepUses(site.Function, 1)
			}
		}
	}
	// Unknown code can read all of its receiver. Of this, it is taken to read what unknown code wrote.
	if receiver, _ := s.Method(n); receiver != syntax.None && !s.Resolved(n) && s.Kind(receiver) != syntax.This &&
		(skip == syntax.None || !s.Contains(skip, receiver)) {
		s.demand(receiver, deep)
	}
	for _, binding := range s.Bindings(n) {
		if s.Kind(binding.Receiver) != syntax.This {
			s.read(n, s.Places(binding.Receiver), deep)
		}
		s.keepCallbackUses(n, binding.Argument)
	}
}

// results keeps what a function returns or yields.
func (s *slicer) results(n int, level need) {
	f := s.function(n)
	if level < shallow || f.results >= level {
		return
	}
	f.results = level
	s.later(func() {
		for _, result := range s.Results[n] {
			s.demand(result, level)
		}
	})
}

// keepSite keeps a call for the sake of the function that it runs.
func (s *slicer) keepSite(site *heap.Site) {
	switch kind := s.Kind(site.Node); {
	case s.Contains(site.Node, site.Function): // already kept, as an ancestor of the function
	case kind == syntax.JSXOpening:
		s.demand(s.Parent(site.Node), shallow)
	default:
		s.demand(site.Node, pick(kind == syntax.JSXSelfClosing, shallow, run))
	}
	s.activate(site)
	if !s.stepped[site] {
		s.stepped[site] = true
		for _, use := range s.steps(site) {
			s.demand(use, shallow)
		}
		if s.HasKeyword(site.Function, "*") { // its body also runs where an alias or another function advances it
			for _, p := range s.Places(site.Node) {
				s.askAnywhere(query{p, true, shallow})
			}
		}
	}
}

// steps lists the uses of the variable that holds a generator, which are where its body runs.
func (s *slicer) steps(site *heap.Site) []int {
	holder := s.Parent(s.Wrapped(site.Node))
	if kind := s.Kind(holder); kind != syntax.Declarator && kind != syntax.Assignment || !s.HasKeyword(site.Function, "*") {
		return nil
	}
	if variable := s.Variables[s.First(holder)]; variable != nil {
		return variable.Uses
	}
	return nil
}

// activate asks the inputs of a site's function, present and future, at the site.
func (s *slicer) activate(site *heap.Site) {
	if s.active[site] {
		return
	}
	s.active[site] = true
	f := s.function(site.Function)
	f.sites = append(f.sites, site)
	known := f.inputs
	s.later(func() {
		s.keep(site.Function)
		if site.Kind == heap.Deferred || s.HasKeyword(site.Function, "*") {
			s.markEscaping(site.Function)
		}
		if site.Kind != heap.Direct {
			s.keepCallbackUses(site.Node, site.Arguments[0])
		}
		for _, q := range known {
			s.askAtSite(site, q)
		}
	})
}

// keepUses keeps every use of a function's parameter.
func (s *slicer) keepUses(function, position int) {
	if parameter := s.ParameterAt(function, position); s.Kind(parameter) == syntax.Identifier {
		for _, use := range s.Variables[parameter].Uses {
			s.demand(use, shallow)
		}
	}
}

// keepCallbackUses keeps the places where a function of this file calls or stores the callback that it is given.
func (s *slicer) keepCallbackUses(call, callback int) {
	for _, site := range s.SitesAt(call) {
		position := slices.Index(site.Arguments, callback)
		if site.Kind != heap.Direct || position < 0 {
			continue
		}
		s.activate(site)
		s.keepUses(site.Function, position)
	}
}

// input records that a read reaches the start of a function.
func (s *slicer) input(n int, q query) {
	if !s.Crosses(q.place, n) || !s.Varies(q.place) {
		return
	}
	f := s.function(n)
	if f.asked[q] {
		return
	}
	f.asked[q] = true
	switch {
	case len(f.inputs) < maxInputs:
	case !s.isPassed(n, q) && !s.IsReceiver(q.place, n):
		s.later(func() { s.askAnywhere(q) })
		return
	case q.place.Len > 0:
		for _, whole := range wholeRoot(q.place) {
			s.input(n, whole)
		}
		return
	}
	f.inputs = append(f.inputs, q)
	sites, escaping := f.sites, f.escaping
	s.later(func() {
		for _, site := range sites {
			s.askAtSite(site, q)
		}
		if escaping {
			s.askOutside(n, q)
		}
	})
}

func (s *slicer) isPassed(function int, q query) bool {
	return s.IsParameter(q.place) && s.Owner(q.place) == function
}

func (s *slicer) askAtSite(site *heap.Site, q query) {
	places, passed := s.Passed(q.place, site)
	if passed && q.place.Len == 0 && !q.inside {
		s.demand(s.Argument(q.place, site), q.level)
		return
	}
	if passed && len(places) == 0 && s.IsThis(q.place) {
		s.askOutside(site.Function, q)
	}
	for _, q.place = range places {
		if passed || s.IsThis(q.place) {
			s.askAliases(site.Node, q)
		} else {
			s.ask(site.Node, q)
			for _, supplied := range s.supplied(q, site.Node) {
				s.askAliases(site.Node, query{supplied, q.inside, q.level})
			}
		}
	}
}

// supplied lists the arguments whose properties a closure reads at node n, long after they were passed.
func (s *slicer) supplied(q query, n int) []heap.Place {
	if q.place.Len == 0 && !q.inside {
		return nil
	}
	return s.Supplied(q.place, n)
}

// askOutside queries an input of a function whose caller is unknown.
func (s *slicer) askOutside(function int, q query) {
	switch {
	case s.budget <= 0:
		s.askCoarsely(q.place)
	case s.IsThis(q.place):
		for _, alias := range s.aliases(q) {
			s.askAnywhere(alias)
		}
	case !s.isPassed(function, q):
		s.askAnywhere(q)
	}
}

// markEscaping notes that a function can run at any time.
func (s *slicer) markEscaping(n int) {
	f := s.function(n)
	if f.escaping {
		return
	}
	f.escaping = true
	known := f.inputs
	s.later(func() {
		for _, q := range known {
			s.askOutside(n, q)
		}
	})
}

// keepCallers keeps every call that leads to function n, short of the calls of limit and the functions around it.
func (s *slicer) keepCallers(n, limit int) {
	if s.Contains(n, limit) || s.function(n).callersKept {
		return
	}
	s.function(n).callersKept = true
	s.later(func() {
		s.keep(n)
		if s.Escapes(n) {
			s.markEscaping(n)
		}
		s.keepCallers(s.Function(n), limit)
		for _, site := range s.SitesOf(n) {
			s.keepSite(site)
			s.keepCallers(s.Function(site.Node), limit)
		}
	})
}
