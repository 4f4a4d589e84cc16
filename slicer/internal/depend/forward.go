package depend

import (
	"math"
	"slices"

	"github.com/tanto-repair/tanto/slicer/internal/heap"
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// A forward slice runs the backward rules in reverse. A node is affected at a
// level if needing that much of it would lead back to the criterion.

// reach says for which calls of its function a node is affected.
type reach uint8

const (
	// someCalls are those that are affected themselves, so nothing is passed back to callers.
	someCalls reach = iota
	allCalls
)

// change is the least need that sees a difference, for some reach.
type change struct {
	level need
	reach reach
}

// changes holds, for each reach, the least level that is affected; zero for none.
type changes [2]need

// add reports whether c is new.
func (known *changes) add(c change) bool {
	for _, level := range known[c.reach:] {
		if level != unneeded && level <= c.level {
			return false
		}
	}
	known[c.reach] = c.level
	return true
}

type propagator struct {
	*readIndex
	shown       []bool
	affected    []changes
	allAffected []changes // the whole subtree
	skipped     []changes // the node, and the siblings after it
	throwing    []changes
	bound       map[int]changes // declaring leaves whose uses are affected
	written     map[*heap.Write]changes
	entered     map[*input]changes
	unread      map[unreadKey]*candidates[*readQuery]

	writesAt   map[int][]*heap.Write
	effectOf   map[*heap.Write]*heap.Effect
	restated   map[*heap.Effect][]*heap.Write
	propagated map[*heap.Effect]changes
	targets    map[int]int // of jumps
	results    map[int]bool
}

type unreadKey struct {
	readKey
	change
}

// Forward returns, indexed by node, the nodes of the lines and those that they can affect.
func (a *Analysis) Forward(lines []Line) []bool {
	count := len(a.Nodes)
	f := &propagator{
		readIndex: a.indexReads(), shown: make([]bool, count), affected: make([]changes, count),
		allAffected: make([]changes, count), skipped: make([]changes, count), throwing: make([]changes, count),
		bound: map[int]changes{}, written: map[*heap.Write]changes{}, entered: map[*input]changes{},
		unread: map[unreadKey]*candidates[*readQuery]{}, writesAt: map[int][]*heap.Write{},
		effectOf: map[*heap.Write]*heap.Effect{}, restated: map[*heap.Effect][]*heap.Write{},
		propagated: map[*heap.Effect]changes{}, targets: map[int]int{}, results: map[int]bool{},
	}
	f.index()
	for _, line := range lines {
		for _, n := range line.Nodes {
			f.seed(n, line)
		}
	}
	f.finish()
	return f.shown
}

func (f *propagator) index() {
	for _, w := range f.AllWrites {
		f.writesAt[w.Node] = append(f.writesAt[w.Node], w)
		if w.Effect != nil {
			f.restated[w.Effect] = append(f.restated[w.Effect], w)
		}
	}
	for effect := range f.restated {
		for _, w := range effect.Writes {
			f.effectOf[w] = effect
		}
	}
	for _, jump := range f.Jumps {
		f.targets[jump.Node] = jump.Target
	}
	for _, results := range f.Results {
		for _, n := range results {
			f.results[n] = true
		}
	}
}

// addChange is changes.add for a map.
func addChange[K comparable](known map[K]changes, key K, c change) bool {
	entry := known[key]
	isNew := entry.add(c)
	known[key] = entry
	return isNew
}

func (f *propagator) seed(n int, line Line) {
	f.shown[n] = true
	node, always := &f.Nodes[n], change{run, allCalls}
	if node.Start < line.Start || node.Kind == syntax.Block || n == 0 {
		return
	}
	f.affect(n, always)
	if node.Stop <= line.Stop {
		f.affectAll(n, allCalls)
	}
	// An import, a parameter or a bare let gives its variable a value without a write.
	if variable := f.Variables[n]; variable != nil && variable.Leaf() == n && len(variable.Declarations) > 0 && !f.IsInitialised(n) {
		f.affectUses(n, always)
	}
}

func (f *propagator) affect(n int, c change) {
	if !f.affected[n].add(c) {
		return
	}
	f.shown[n] = true
	f.later(func() {
		f.propagateEffects(n, c)
		f.propagateToParent(n, c)
	})
}

// affectAll affects a whole subtree, because the change decides whether it runs.
func (f *propagator) affectAll(n int, r reach) {
	c := change{run, r}
	if n == syntax.None || !f.allAffected[n].add(c) {
		return
	}
	f.shown[n] = true
	f.later(func() {
		f.propagateEffects(n, c)
		f.enter(n, syntax.None)
		if target, jumps := f.targets[n]; jumps {
			f.skipRest(n, target, r)
		}
		for child := range f.Children(n) {
			f.affectAll(child, r)
		}
	})
}

// propagateEffects follows what node n does itself: its writes, its exceptions, and the results that it gives.
func (f *propagator) propagateEffects(n int, c change) {
	for _, w := range f.writesAt[n] {
		if c.level == run || w.Effect == nil && f.writerNeed(n, deep) == deep {
			f.write(w, change{max(c.level, shallow), c.reach})
		}
	}
	if c.level == run {
		f.throw(n, c.reach)
	}
	if c.reach == someCalls {
		return
	}
	function := f.Function(n)
	switch kind := f.Kind(n); {
	case kind == syntax.FunctionDeclaration || kind == syntax.ClassDeclaration:
		f.affectUses(f.Child(n, "name"), c)
	case f.Nodes[n].Field == "callee" && f.Variables[n] != nil:
		f.leaveByCallback(n)
	}
	if f.results[n] && addChange(f.bound, function, c) {
		f.affect(function, change{deep, allCalls})
		for _, site := range f.SitesOf(function) {
			if site.Kind == heap.Direct {
				f.affect(site.Node, change{max(c.level, shallow), allCalls})
			} else {
				f.affectCall(site)
			}
		}
	}
}

// affectCall affects the call that a callback returns its result to.
func (f *propagator) affectCall(callback *heap.Site) {
	f.affect(callback.Node, change{run, allCalls})
	f.passArgument(callback.Node, callback.Arguments[0], change{shallow, someCalls})
	if callback.Kind == heap.Callback {
		f.affectAll(callback.Function, someCalls) // as reduce feeds it its own results
	}
}

// leaveByCallback follows a call of a parameter to whoever supplied it.
func (f *propagator) leaveByCallback(callee int) {
	places := f.Places(callee)
	if len(places) == 0 || !f.IsParameter(places[0]) || !addChange(f.bound, f.Parent(f.Variables[callee].Leaf()), change{run, allCalls}) {
		return
	}
	for _, site := range f.SitesOf(f.Owner(places[0])) {
		f.affect(site.Node, change{run, allCalls})
		f.enterCallbacks(site.Node, pickNode(site.Kind == heap.Direct, syntax.None, site.Function))
	}
}

func pickNode(condition bool, yes, no int) int {
	if condition {
		return yes
	}
	return no
}

func (f *propagator) affectUses(leaf int, c change) {
	if leaf == syntax.None || f.Variables[leaf] == nil || !addChange(f.bound, f.Variables[leaf].Leaf(), c) {
		return
	}
	for _, use := range f.Variables[leaf].Uses {
		if c.level = max(c.level, shallow); f.greatestNeed(use) >= c.level || f.Kind(f.Parent(use)) == syntax.ExportSpecifier {
			f.affect(use, c)
		}
	}
}

// propagateToParent affects the parent of n at the least level that needs the change.
func (f *propagator) propagateToParent(n int, c change) {
	parent := f.Parent(n)
	if parent <= 0 {
		return
	}
	if call := f.unknownCallOn(n); call != syntax.None {
		f.affectByOperand(call, f.First(call), c.reach)
	}
	switch f.Kind(parent) {
	case syntax.Arguments:
		f.passArgument(f.Parent(parent), n, change{c.level, someCalls})
	case syntax.Case:
		if f.isHeader(n) && c.level < deep {
			f.affectAll(f.Parent(parent), c.reach)
		}
	case syntax.Declarator, syntax.Assignment:
		if kind := f.Kind(f.First(parent)); kind == syntax.ArrayPattern || kind == syntax.ObjectPattern {
			c.level = min(c.level, shallow)
			if n != parent+1 { // for the getters that it runs, and the iterator that it advances
				f.affectAll(parent+1, c.reach)
			}
		}
	case syntax.JSXOpening, syntax.JSXSelfClosing:
		f.enter(parent, syntax.None)
	case syntax.JSXElement:
		f.enter(f.First(parent), syntax.None)
	case syntax.ObjectPattern:
		f.affect(parent, change{run, c.reach})
		return
	case syntax.Arrow:
		if f.results[n] {
			return
		}
	case syntax.Var, syntax.Let, syntax.Const:
		if f.Optional(n) {
			return
		}
	}
	if syntax.IsCast(f.Kind(parent)) || f.Kind(parent) == syntax.EnumMember {
		f.affect(parent, c)
		return
	}
	if f.Kind(n) == syntax.Parameters {
		f.affectAll(f.Child(parent, "body"), c.reach)
		return
	}
	for level := run; level <= deep; level++ {
		if f.operandNeed(parent, n, level) < c.level {
			continue
		}
		if level == run {
			f.affectByOperand(parent, n, c.reach)
		} else {
			f.affect(parent, change{level, c.reach})
		}
		return
	}
}

// affectByOperand notes that an operand decides how node n runs, and so whether the others that wait for it do.
func (f *propagator) affectByOperand(n, operand int, r reach) {
	f.affect(n, change{run, r})
	f.enter(n, operand)
	switch kind := f.Kind(n); {
	case syntax.IsLoop(kind):
		f.affectAll(n, r)
	case kind == syntax.Arguments || kind == syntax.Sequence || kind == syntax.Try || kind == syntax.Assignment && operand != n+1:
	default:
		f.affectSiblings(f.Nodes[operand].End, n, r)
	}
}

// affectSiblings affects all of the children of a parent from one on, apart from those that run or exist in any case.
func (f *propagator) affectSiblings(child, parent int, r reach) {
	for ; child < f.Nodes[parent].End && f.skipped[child].add(change{run, r}); child = f.Nodes[child].End {
		if kind := f.Kind(child); kind == syntax.Arguments {
			f.shown[child] = true
		} else if kind != syntax.FunctionDeclaration && kind != syntax.Import && kind != syntax.Finally {
			f.affectAll(child, r)
		}
	}
}

// enter affects all of the functions that a node runs, where an operand, or None for control, has changed.
func (f *propagator) enter(n, operand int) {
	if kind := f.Kind(operand); kind != syntax.Arguments {
		if operand != syntax.None && f.Kind(n) == syntax.Call && f.HasKeyword(f.First(n), "?.") {
			f.affectAll(f.Last(n), allCalls)
		}
		for _, site := range f.SitesAt(n) {
			f.affectFunction(site.Function)
		}
		for _, site := range f.ImplicitSitesAt(n) {
			f.affectFunction(site.Function)
		}
	}
}

func (f *propagator) affectFunction(function int) {
	f.affectAll(f.Child(function, "value"), someCalls) // of a field
	f.affectAll(f.Child(function, "parameters"), someCalls)
	f.affectAll(f.Child(function, "body"), someCalls)
}

// enterCallbacks affects all of the callbacks of a call, apart from those under skip.
func (f *propagator) enterCallbacks(call, skip int) {
	for _, site := range f.SitesAt(call) {
		if site.Kind != heap.Direct && (skip == syntax.None || !f.Contains(skip, site.Function)) {
			f.affectFunction(site.Function)
		}
	}
}

// passArgument affects the parameter that receives an argument, and the callbacks beside it.
func (f *propagator) passArgument(call, argument int, c change) {
	if f.argumentNeed(call, argument) >= c.level {
		f.enterCallbacks(call, argument)
	}
	for _, site := range f.SitesAt(call) {
		if site.Kind != heap.Direct {
			continue
		}
		position, found := slices.BinarySearch(site.Arguments, argument)
		if !found || !f.Matched(site) {
			f.affectFunction(site.Function)
			continue
		}
		parameter := f.ParameterAt(site.Function, position)
		if f.Kind(parameter) != syntax.Identifier {
			f.affectAll(parameter, someCalls)
		}
		for leaf := range f.Targets(parameter) {
			f.affectUses(leaf, c)
		}
	}
}

// throw follows a change in whether node n throws.
func (f *propagator) throw(n int, r reach) {
	if f.risks[n] == safe || !f.throwing[n].add(change{run, r}) {
		return
	}
	target, function := f.ThrowTarget(n), f.Function(n)
	if target != function || f.risks[n] == stated {
		f.shown[n] = true
		f.skipRest(n, target, r)
	}
	if target != function || r == someCalls || !f.throwing[function].add(change{run, r}) {
		return
	}
	for _, site := range f.SitesOf(function) {
		if site.Kind != heap.Deferred {
			f.later(func() { f.throw(site.Node, r) })
		}
	}
}

// skipRest affects all of what an exit can skip.
func (f *propagator) skipRest(exit, target int, r reach) {
	for n := exit; n != target; n = f.Parent(n) {
		switch parent := f.Parent(n); {
		case syntax.IsLoop(f.Kind(parent)) && (parent != target || f.Kind(exit) == syntax.Break):
			f.affectAll(parent, r)
		case f.Kind(parent) != syntax.If || f.isHeader(n):
			f.affectSiblings(f.Nodes[n].End, parent, r)
			if n != exit && !f.IsStatement(n) && !syntax.HoldsStatements(f.Kind(n)) {
				f.affect(n, change{run, r})
			}
		}
	}
}

// write follows a changed write to its readers, and to the calls of its function.
func (f *propagator) write(w *heap.Write, c change) {
	if !addChange(f.written, w, c) {
		return
	}
	f.shown[w.Node] = true
	f.later(func() {
		ordered := func(r *readQuery) bool {
			return r.anytime || r.since <= f.Time(w.Node) && f.Time(w.Node) <= r.until && f.Reaches(w.Node, r.node)
		}
		f.findReaders(f.Function(w.Node), w, c, ordered)
		if generator := f.AdvancedGenerator(w); generator != syntax.None {
			f.affectAll(f.Child(generator, "body"), allCalls)
		}
		always := func(*readQuery) bool { return true }
		if w.Unordered {
			f.findReaders(heap.Anywhere, w, change{c.level, allCalls}, always)
		}
		if w.Untracked {
			f.findReaders(heap.Untracked, w, change{c.level, allCalls}, always)
		}
		if effect := f.effectOf[w]; effect != nil && c.reach == allCalls && addChange(f.propagated, effect, c) {
			for _, atSite := range f.restated[effect] {
				f.write(atSite, c)
			}
		}
	})
}

func (f *propagator) findReaders(function int, w *heap.Write, c change, reaches func(*readQuery) bool) {
	heads := []heap.Name{w.Place.Path[0], heap.AnyName, heap.NoName}
	if heads[0] == heap.AnyName {
		heads = []heap.Name{everyHead}
	} else if heads[0] == heap.NoName {
		heads = heads[:1]
	}
	for _, head := range heads {
		key := unreadKey{readKey{function, w.Place.Root, head}, c}
		if f.unread[key] == nil {
			if f.reads[key.readKey] == nil {
				continue
			}
			f.unread[key] = newCandidates(f.reads[key.readKey], func(r *readQuery) int { return r.until })
		}
		since := f.Time(w.Node)
		if function < 0 {
			since = 0
		}
		for _, r := range f.unread[key].take(since, math.MaxInt, func(r *readQuery) bool {
			return r.level >= c.level && r.place.Overlaps(w.Place, r.inside) && reaches(r)
		}) {
			f.read(r, change{c.level, max(c.reach, pickReach(r.anytime))})
		}
	}
}

func pickReach(all bool) reach {
	if all {
		return allCalls
	}
	return someCalls
}

// read affects the node of a readQuery, and those inside the function that it stands for.
func (f *propagator) read(r *readQuery, c change) {
	if r.bound {
		f.affect(r.node, change{run, c.reach})
		return
	}
	if r.input == nil {
		f.affect(r.node, change{pick(r.inside, deep, c.level), c.reach})
		if kind := f.Kind(r.node); kind == syntax.Declarator || kind == syntax.Assignment || kind == syntax.Parameters {
			f.affectAll(pickNode(kind == syntax.Parameters, r.node, f.First(r.node)), c.reach)
			f.affect(r.node, change{run, c.reach})
		}
		return
	}
	f.affect(r.node, change{run, c.reach})
	f.enterCallbacksOfHelper(r.node)
	if c.reach = someCalls; addChange(f.entered, r.input, c) {
		for _, inner := range r.input.readQueries {
			f.later(func() { f.read(inner, c) })
		}
	}
}

// enterCallbacksOfHelper lets a function of the file and the callbacks that it is given affect each other.
func (f *propagator) enterCallbacksOfHelper(call int) {
	if !f.Resolved(call) {
		return
	}
	for _, site := range f.SitesAt(call) {
		if site.Kind != heap.Direct {
			f.affectFunction(site.Function)
			f.passArgument(call, site.Arguments[0], change{shallow, someCalls})
		}
	}
}
