// Package depend follows data and control dependence backwards from a line.
//
// Work is driven by need. Keeping a node makes its operands needed; a needed
// read makes the writes that reach it needed, and so on. A read that reaches
// the start of its function is an input of that function, and is asked again at
// the function's active sites: all of them where the slice leads out of the
// function, and only those in the slice where it leads in.
package depend

import (
	"github.com/tanto-repair/tanto/slicer/internal/heap"
	"github.com/tanto-repair/tanto/slicer/internal/scope"
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// need says how much of a node matters.
type need uint8

const (
	unneeded need = iota
	run           // it must run, or be assigned to, but its value is of no interest
	shallow       // which value it has, but not that value's properties
	deep          // its value and all that can be reached from it
)

// Analysis is what all slices of a file share. It does not change once built.
type Analysis struct {
	*heap.Heap
	exits
}

// New prepares a file for slicing.
func New(h *heap.Heap) *Analysis { return &Analysis{h, findExits(h)} }

// slicer holds the state of one slice.
type slicer struct {
	*Analysis
	kept          []bool
	needs         []need
	work          []func() // keeps the stack shallow on long chains of dependence
	functions     map[int]*function
	stepped       map[*heap.Site]bool // those whose steps are kept
	active        map[*heap.Site]bool
	pending       map[pendingKey]*candidates[*heap.Write]
	took          []need // by write
	taken         map[*heap.Effect]need
	jumpsLeft     map[int]*candidates[exit]
	merged        map[*scope.Variable]bool // those whose declarations are all kept
	askedAnywhere map[query]bool           // asked of all writes, wherever they are
	restated      map[query][]query
	budget        int            // queries left before order and property names are ignored
	coarse        map[int32]bool // roots whose writes are all taken
}

// The budget of exact queries keeps the time of a slice linear in the size of the file.
const (
	baseBudget    = 20000
	budgetPerNode = 2
)

// Line is one line of a criterion: its nodes and its byte span.
type Line struct {
	Nodes       []int
	Start, Stop int
}

// Backward returns, indexed by node, what can affect the nodes of the lines.
func (a *Analysis) Backward(lines []Line) []bool {
	s := a.newSlicer()
	for _, line := range lines {
		for _, n := range line.Nodes {
			s.seed(n, line.Start)
		}
	}
	s.finish()
	return s.kept
}

func (a *Analysis) newSlicer() *slicer {
	return &slicer{
		Analysis:      a,
		kept:          make([]bool, len(a.Nodes)),
		needs:         make([]need, len(a.Nodes)),
		functions:     map[int]*function{},
		stepped:       map[*heap.Site]bool{},
		active:        map[*heap.Site]bool{},
		pending:       map[pendingKey]*candidates[*heap.Write]{},
		took:          make([]need, len(a.AllWrites)),
		taken:         map[*heap.Effect]need{},
		jumpsLeft:     map[int]*candidates[exit]{},
		merged:        map[*scope.Variable]bool{},
		askedAnywhere: map[query]bool{},
		restated:      map[query][]query{},
		budget:        baseBudget + budgetPerNode*len(a.Nodes),
		coarse:        map[int32]bool{},
	}
}

func (s *slicer) finish() {
	for len(s.work) > 0 {
		next := s.work[len(s.work)-1]
		s.work = s.work[:len(s.work)-1]
		next()
	}
}

func (s *slicer) later(job func()) { s.work = append(s.work, job) }

// seed asks for a node of the criterion line.
func (s *slicer) seed(n, lineStart int) {
	node := &s.Nodes[n]
	if node.Start < lineStart && node.Kind != syntax.Member {
		s.keep(n) // only a closing bracket or a separator is on the line
		return
	}
	s.keepCallers(s.Function(n), 0)
	switch {
	case node.Kind == syntax.Arguments:
		s.demand(node.Parent, deep)
		s.seedCallees(node.Parent)
	case node.Kind == syntax.Catch:
		s.demand(n, run)
		s.control(n)
	case s.isWholeValue(n):
		s.demand(n, deep)
	default:
		s.demand(n, run)
	}
}

// isWholeValue tells values from the nodes that only lead to one, such as a in a.b, and from targets.
func (s *slicer) isWholeValue(n int) bool {
	node := &s.Nodes[n]
	if node.Kind == syntax.ObjectPattern {
		return true
	}
	if syntax.IsCast(s.Kind(node.Parent)) {
		return false
	}
	switch node.Field {
	case "callee", "object", "module", "name", "parameter", "heritage":
		return false
	case "left":
		return s.Kind(node.Parent) == syntax.Binary
	}
	switch s.Kind(node.Parent) {
	case syntax.Heritage, syntax.ObjectPattern, syntax.ArrayPattern, syntax.PairPattern, syntax.RestPattern, syntax.Parenthesized:
		return false
	}
	return node.Kind != syntax.ClassDeclaration && node.Kind != syntax.ClassBody &&
		!(node.Kind == syntax.This && node.Field == "argument")
}

// seedCallees keeps all of a function that the line calls for its effects alone.
func (s *slicer) seedCallees(call int) {
	if !s.Discarded(call) {
		return
	}
	for _, site := range s.SitesAt(call) {
		if site.Kind != heap.Direct || s.Contains(call, site.Function) {
			continue
		}
		s.keepWhole(site.Function)
	}
}

// keepWhole keeps all the statements of a function.
func (s *slicer) keepWhole(function int) {
	if s.function(function).whole {
		return
	}
	s.function(function).whole = true
	for n := function + 1; n < s.Nodes[function].End; n++ {
		if s.Function(n) == function && s.IsStatement(n) && s.Kind(n) != syntax.FunctionDeclaration {
			s.demand(n, shallow)
		}
	}
}

// demand keeps node n and whatever gives it as much of its value as is needed.
func (s *slicer) demand(n int, level need) {
	if n == syntax.None || s.needs[n] >= level {
		return
	}
	s.needs[n] = level
	s.mark(n)
	s.evaluate(n, level, syntax.None)
}

// keep puts n in the slice only because it encloses or declares something that is needed.
func (s *slicer) keep(n int) {
	if !s.kept[n] {
		s.mark(n)
		s.evaluate(n, run, syntax.None)
	}
}

// mark adds n and its ancestors. An ancestor needs its other operands, but not
// the value of the child that led to it: that leaves out the other members of a
// literal, and the rest of a callback.
func (s *slicer) mark(n int) {
	for from := syntax.None; n != syntax.None && !s.kept[n]; from, n = n, s.Parent(n) {
		s.kept[n] = true
		s.keepControl(n)
		if from != syntax.None {
			parent, child := n, from
			s.later(func() { s.evaluate(parent, run, child) })
		}
	}
}
