package depend

import (
	"slices"

	"github.com/tanto-repair/tanto/slicer/internal/flow"
	"github.com/tanto-repair/tanto/slicer/internal/heap"
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// exit is a node that can skip code: a jump, or an expression that can throw.
type exit = int

// exits indexes what can cut code short.
type exits struct {
	byTarget map[int][]exit // by the node whose rest they skip
	byLoop   map[int][]exit // those that leave the loop
	failures map[int][]exit // what can throw out of each function
	risks    []risk         // by node
}

// risk is how clearly a function can throw.
type risk uint8

const (
	safe     risk = iota
	possible      // through unknown code
	stated        // by a throw statement
)

// findExits counts a call as an exit where a catch expects it to fail, or where
// it is there only for the throw in its function, as an assertion is.
func findExits(h *heap.Heap) exits {
	e := exits{byTarget: map[int][]exit{}, byLoop: map[int][]exit{}, failures: map[int][]exit{}}
	for _, jump := range h.Jumps {
		e.add(h, jump)
	}
	e.risks = findRisks(h)
	for n, level := range e.risks {
		if level == safe {
			continue
		}
		target := h.ThrowTarget(n)
		caught := target != h.Function(n)
		if !caught {
			e.failures[target] = append(e.failures[target], n)
		}
		if h.Kind(n) != syntax.Throw && (caught || level == stated && h.Discarded(n)) {
			e.add(h, flow.Jump{Node: n, Target: target})
		}
	}
	return e
}

func (e *exits) add(h *heap.Heap, jump flow.Jump) {
	e.byTarget[jump.Target] = append(e.byTarget[jump.Target], jump.Node)
	for loop := h.LoopAround(jump.Node); loop >= jump.Target; loop = h.LoopAround(loop) {
		if loop != jump.Target || h.Kind(jump.Node) == syntax.Break {
			e.byLoop[loop] = append(e.byLoop[loop], jump.Node)
		}
	}
}

// findRisks gives the risk of each node, passing that of a function on to its calls.
func findRisks(h *heap.Heap) []risk {
	risks, ofFunction := make([]risk, len(h.Nodes)), map[int]risk{}
	var raised []int
	raise := func(n int, level risk) {
		risks[n] = max(risks[n], level)
		if function := h.Function(n); h.ThrowTarget(n) == function && ofFunction[function] < level {
			ofFunction[function], raised = level, append(raised, function)
		}
	}
	for n := range h.Nodes {
		if level := ownRisk(h, n); level != safe {
			raise(n, level)
		}
	}
	for i := 0; i < len(raised); i++ {
		for _, site := range h.SitesOf(raised[i]) {
			if site.Kind != heap.Deferred {
				raise(site.Node, ofFunction[raised[i]])
			}
		}
	}
	return risks
}

func ownRisk(h *heap.Heap, n int) risk {
	switch h.Kind(n) {
	case syntax.Throw:
		return stated
	case syntax.Call, syntax.New:
		if receiver, name := h.Method(n); name == "exit" && h.GlobalName(receiver) == "process" {
			return stated
		}
		if !h.Resolved(n) && !h.Harmless(n) {
			return possible
		}
	case syntax.Await:
		return possible
	case syntax.Member, syntax.Subscript: // a.b.c fails where a.b is absent
		if inner := h.Kind(h.First(n)); (inner == syntax.Member || inner == syntax.Subscript) && h.Nodes[n].Field != "callee" {
			return possible
		}
	}
	return safe
}

// keepControl keeps what decides whether a newly kept node runs. Headers come with its ancestors.
func (s *slicer) keepControl(n int) {
	kind := s.Kind(n)
	switch {
	case syntax.IsLoop(kind):
		for _, jump := range s.byLoop[n] {
			s.keepExit(jump)
		}
	case kind == syntax.Case || kind == syntax.Default:
		s.later(func() { s.keepCompetingCases(n) })
	case (kind == syntax.ObjectPattern || kind == syntax.ArrayPattern) && s.Kind(s.Parent(n)) == syntax.Catch:
		s.control(n) // the pattern runs only if something is thrown
	case kind == syntax.Program || kind == syntax.Block && syntax.IsFunction(s.Kind(s.Parent(n))):
		s.later(func() { s.keepPrologue(n) })
	}
	hoisted := kind == syntax.FunctionDeclaration || kind == syntax.Import
	if s.IsStatement(n) && kind != syntax.Block && !hoisted {
		s.control(n)
	}
}

// control keeps the earlier exits that can skip node n.
func (s *slicer) control(n int) {
	before := s.Time(n) - (s.Nodes[n].End - n)
	skips := func(jump exit) bool { return !s.Exclusive(jump, n) }
	for child, function := n, s.Function(n); child != function; child = s.Parent(child) {
		target := s.Parent(child)
		if s.byTarget[target] == nil || s.Kind(child) == syntax.Finally {
			continue
		}
		if s.jumpsLeft[target] == nil {
			s.jumpsLeft[target] = newCandidates(s.byTarget[target], s.Time)
		}
		for _, jump := range s.jumpsLeft[target].take(0, before, skips) {
			s.keepExit(jump)
		}
	}
}

// keepExit keeps a jump, or an expression and the reasons for which it can throw.
func (s *slicer) keepExit(n exit) {
	s.later(func() {
		s.demand(n, shallow)
		for _, site := range s.ImplicitSitesAt(n) {
			s.activate(site)
		}
		for _, site := range slices.Concat(s.SitesAt(n), s.ImplicitSitesAt(n)) {
			if f := s.function(site.Function); site.Kind != heap.Deferred && !f.failing {
				f.failing = true
				for _, failure := range s.failures[site.Function] {
					s.keepExit(failure)
				}
			}
		}
	})
}

// keepCompetingCases keeps the labels that can catch a value before a clause does: for
// a case those above it, and for default all.
func (s *slicer) keepCompetingCases(clause int) {
	body := s.Parent(clause)
	if s.Kind(clause) == syntax.Default {
		for other := range s.Children(body) {
			s.keep(other)
		}
		return
	}
	previous := clause - 1
	for previous != body && s.Parent(previous) != body {
		previous = s.Parent(previous)
	}
	if previous != body {
		s.keep(previous)
	}
}

// keepPrologue keeps what a body cannot run without: "use strict", and a constructor's call of super.
func (s *slicer) keepPrologue(body int) {
	for directive := range s.Directives(body) {
		s.demand(directive, run)
	}
	for statement := range s.Children(body) {
		if call := s.First(statement); s.Kind(call) == syntax.Call && s.Kind(s.First(call)) == syntax.Super {
			s.demand(call, run)
		}
	}
}
