package heap

import (
	"slices"

	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// Site is one way in which a function of the file gets to run.
type Site struct {
	Node     int // a call, a JSX tag, or a node at which the language runs the function, as it does a getter
	Function int // or a field, for its initialiser
	Kind     SiteKind
	// Arguments are matched to parameters by position. For a callback, this is
	// the one argument that holds the function.
	Arguments []int
	// Opaque is set where arguments cannot be matched to parameters.
	Opaque bool

	receiver []Place
	elements []Place // what an iterator passes to its callback, or apply to its function
	instance int32   // the call that made the closure
}

// SiteKind says when a site runs its function.
type SiteKind uint8

const (
	// Direct is a call of the function.
	Direct SiteKind = iota
	// Callback hands it to code that calls it before returning.
	Callback
	// Deferred hands it to code that may call it at any later time.
	Deferred
)

// SitesAt lists what node n can run.
func (h *Heap) SitesAt(n int) []*Site { return h.sitesAt[n] }

// SitesOf lists where a function can be run from.
func (h *Heap) SitesOf(function int) []*Site { return h.sitesOf[function] }

// Resolved reports whether the callee of a call is a function of this file.
func (h *Heap) Resolved(call int) bool {
	return slices.ContainsFunc(h.sitesAt[call], func(s *Site) bool { return s.Kind == Direct })
}

// Each round can resolve calls on the results of those resolved in the one before.
const resolveRounds = 3

// resolveCalls finds the sites of all functions, and returns the writes that use up iterators.
func (h *Heap) resolveCalls(patterns []pattern) []store {
	var nodes, calls []int
	subclasses := map[int][]Place{}
	for n := range h.Nodes {
		switch h.Kind(n) {
		case syntax.Call, syntax.New:
			nodes, calls = append(nodes, n), append(calls, n)
		case syntax.JSXOpening, syntax.JSXSelfClosing:
			nodes = append(nodes, n)
		case syntax.Member, syntax.Subscript:
			if len(h.accessors) > 0 && h.accessors[h.keyName(h.Last(n))] {
				nodes = append(nodes, n)
			}
		case syntax.Class, syntax.ClassDeclaration:
			for _, base := range h.linkSubclass(n) {
				subclasses[int(base.Root)] = append(subclasses[int(base.Root)], rootAt(n))
			}
		}
	}
	r := callResolver{
		Heap: h, made: map[[2]int]bool{}, binds: h.names["bind"] != NoName, subclasses: subclasses,
		fields: map[int][]int{}, iterators: map[Place]bool{}, position: h.nameOf(positionProperty),
	}
	for round, links := 0, -1; round < resolveRounds && links < h.linkCount; round++ {
		links = h.linkCount
		for _, n := range nodes {
			r.resolve(n)
		}
		for _, p := range patterns {
			r.resolvePattern(p)
		}
		if round == 0 {
			for _, call := range calls {
				r.findPassedMethods(call)
				for _, inv := range h.unknownInvocations(call) {
					h.linkBuiltin(inv)
				}
			}
		}
	}
	for _, call := range calls {
		r.resolveCallbacks(call)
	}
	r.findIterators(calls)
	for n := range h.Nodes {
		r.resolveImplicit(n)
	}
	for _, p := range patterns {
		if h.Kind(p.node) == syntax.ArrayPattern {
			r.iterate(p.node, p.values)
		}
	}
	return r.advances
}

type callResolver struct {
	*Heap
	made   map[[2]int]bool // pairs of a new expression and its class or function
	sites  int
	binds  bool          // the file uses bind
	fields map[int][]int // of each class, those whose initialisers can have effects

	subclasses map[int][]Place

	iterators map[Place]bool
	position  Name
	advances  []store
}

// callables lists the functions and classes that an expression can yield.
func (h *Heap) callables(n int) (found []Place) {
	for _, p := range h.Places(n) {
		purpose := findFunction
		if h.Nodes[n].Field == "callee" {
			purpose = findCallee
		}
		found = append(found, h.callablesAt(p, purpose)...)
	}
	return found
}

func (h *Heap) callablesAt(p Place, purpose Purpose) []Place {
	aliases, _ := h.Aliases(p, purpose)
	return slices.DeleteFunc(aliases, func(a Place) bool {
		return a.Len > 0 || h.IsThis(a) || !syntax.IsFunction(h.Kind(int(a.Root))) && !syntax.IsClass(h.Kind(int(a.Root)))
	})
}

// CallablesIn lists the functions and classes that a place can hold.
func (h *Heap) CallablesIn(p Place) (nodes []int) {
	for _, callable := range h.callablesAt(p, findFunction) {
		nodes = append(nodes, int(callable.Root))
	}
	return nodes
}

func (h *Heap) instancesOf(callable int) Place {
	if syntax.IsClass(h.Kind(callable)) {
		return h.sharedThis(rootAt(callable).with(prototype), callable)
	}
	return h.thisOf(callable)
}

// linkSubclass links a class's instances to those of its bases, and returns the bases.
func (h *Heap) linkSubclass(class int) []Place {
	bases := h.callables(h.heritage(class))
	for _, base := range bases {
		h.link(h.instancesOf(class), h.instancesOf(int(base.Root)), toBase)
		h.link(h.instancesOf(int(base.Root)), rootAt(class).with(prototype), toPossible)
	}
	return bases
}

// constructorOf is the function that runs when a class or function is called, or None.
func (h *Heap) constructorOf(callable int) int {
	for range maxAliases { // a class can extend itself, in source that never runs
		if !syntax.IsClass(h.Kind(callable)) {
			return callable
		}
		for member := range h.Children(h.Child(callable, "body")) {
			if h.isConstructor(member) {
				return member
			}
		}
		bases := h.callables(h.heritage(callable))
		if len(bases) == 0 {
			break
		}
		callable = int(bases[0].Root)
	}
	return syntax.None
}

func (r *callResolver) resolve(n int) {
	switch r.Kind(n) {
	case syntax.Member, syntax.Subscript:
		r.resolveAccessor(n)
	case syntax.Call, syntax.New:
		r.resolveCall(n)
	default:
		for _, component := range r.callables(r.Child(n, "name")) {
			// Which members of a class run is up to the framework.
			if syntax.IsFunction(r.Kind(int(component.Root))) {
				r.add(Site{Node: n, Opaque: true}, component)
			}
		}
	}
}

func (h *Heap) receiverAt(n int) []Place {
	if h.Kind(n) == syntax.Super {
		return h.thisAt(n)
	}
	return h.Places(n)
}

func (r *callResolver) resolveCall(call int) {
	callee, inv := r.First(call), r.direct(call)
	targets := r.callables(callee)
	if len(targets) == 0 && inv.constructs {
		targets = append(r.ownClasses(callee), r.passedClasses(callee)...)
	} else if len(targets) == 0 {
		if inv = r.seeThrough(inv); inv.steps == 0 {
			return
		}
		if targets = r.callables(inv.function); len(targets) == 0 {
			r.indirect[call] = inv
			return
		}
		if inv.bound && inv.steps == 1 { // the next round finds it through the result of bind
			return
		}
	}
	site := Site{Node: call, receiver: r.receiverAt(inv.receiver), Arguments: inv.arguments}
	site.Opaque = r.Kind(r.Last(call)) == syntax.Template ||
		slices.ContainsFunc(site.Arguments, func(n int) bool { return r.Kind(n) == syntax.Spread })
	if _, name := r.Method(call); inv.steps > 1 || inv.steps == 1 && name != "call" {
		site.Arguments, site.Opaque, site.elements = r.direct(call).arguments, true, r.argumentPlaces(inv, 0)
		site.elements = append([]Place{}, site.elements[:min(len(site.elements), maxPlaces)]...)
	}
	switch {
	case r.Kind(callee) == syntax.Super:
		site.receiver = r.thisAt(callee)
	case inv.constructs:
		site.receiver = r.Places(call)
	case inv.steps == 0:
		r.applyBinding(&site, callee)
	}
	if r.Kind(callee) == syntax.Super || inv.steps > 0 && r.Kind(inv.receiver) == syntax.This {
		r.baseCalls[r.Function(call)] = call
	}
	for _, target := range targets {
		if pair := [2]int{call, int(target.Root)}; inv.constructs && !r.made[pair] {
			r.link(rootAt(call), r.instancesOf(pair[1]), toResult)
			r.resolveInitialisers(call, pair[1])
			r.made[pair] = true
		}
		if !r.isAccessor(int(target.Root)) {
			r.add(site, target)
		}
	}
}

// applyBinding gives a call of a function that bind made its receiver and its first arguments.
func (r *callResolver) applyBinding(site *Site, callee int) {
	for _, call := range r.bindCalls(callee) {
		bind := r.direct(call)
		if r.Kind(bind.at(0)) != syntax.This {
			site.receiver = slices.Concat(site.receiver, r.Places(bind.at(0)))
		}
		if len(bind.arguments) > 1 {
			site.Opaque = true
			site.elements = slices.Concat(r.anyArgument(site, 0), r.argumentPlaces(bind, 1))
			site.elements = site.elements[:min(len(site.elements), maxPlaces)]
		}
	}
}

// ParameterAt is the parameter of a function at a position, or None.
func (h *Heap) ParameterAt(function, position int) int {
	for parameter := range h.passedParameters(function) {
		if position == 0 {
			return parameter
		}
		position--
	}
	return syntax.None
}

// In a file with more sites than this, and than nodes, a call is followed to its first two targets.
const manySites = 10000

func (r *callResolver) hasTooManySites(site *Site) bool {
	known := len(r.sitesAt[site.Node])
	return known >= 4*maxAliases || site.Kind == Direct && known >= 2 && r.sites > max(manySites, len(r.Nodes))
}

func (r *callResolver) add(site Site, target Place) {
	site.Function, site.instance = r.constructorOf(int(target.Root)), max(target.Instance, 0)
	if site.Function == syntax.None || r.hasTooManySites(&site) {
		return
	}
	for _, known := range r.sitesAt[site.Node] {
		if known.Function == site.Function && (known.Kind == Direct) == (site.Kind == Direct) {
			if known.instance != site.instance {
				known.instance = 0
			}
			return
		}
	}
	added := new(site)
	r.sites++
	r.sitesAt[site.Node] = append(r.sitesAt[site.Node], added)
	r.sitesOf[site.Function] = append(r.sitesOf[site.Function], added)
	if site.Kind != Direct {
		return
	}
	if kind := r.Kind(site.Node); kind == syntax.Call || kind == syntax.New {
		r.link(rootAt(site.Node), r.resultOf(site.Function), toResult)
	} else if r.accessorKind(site.Function) == "get" {
		r.linkAll([]Place{rootAt(site.Function)}, []Place{r.resultOf(site.Function)}, toValue)
	}
	for position, argument := range site.Arguments {
		if parameter := r.ParameterAt(site.Function, position); parameter != syntax.None && !site.Opaque {
			r.linkAll([]Place{r.ParameterPlace(parameter)}, r.Places(argument), toPossible)
		}
	}
}

// madeBy reports whether the root of p is created afresh by the call.
func (h *Heap) madeBy(p Place, call int32) bool {
	owner := h.Owner(p)
	return h.Kind(owner) == syntax.FieldDefinition || h.siteIn(int(call), owner) != nil
}

// How many base constructors are followed from one new expression.
const maxBases = 8

// siteIn finds where a call runs a function: itself, or as the constructor of a base class.
func (h *Heap) siteIn(call, function int) *Site {
	for range maxBases {
		sites := h.sitesAt[call]
		if i := slices.IndexFunc(sites, func(s *Site) bool { return s.Function == function }); i >= 0 {
			return sites[i]
		}
		if len(sites) == 0 || h.baseCalls[sites[0].Function] == 0 {
			break
		}
		call = h.baseCalls[sites[0].Function]
	}
	return nil
}

// Matched reports whether the function sees the site's arguments through named parameters alone.
func (h *Heap) Matched(site *Site) bool { return !site.Opaque && !h.variadic[site.Function] }

// Escapes reports whether a function can be run from elsewhere than its known sites, or later.
func (h *Heap) Escapes(function int) bool {
	sites := h.sitesOf[function]
	if len(sites) == 0 || slices.ContainsFunc(sites, func(s *Site) bool { return s.Kind == Deferred }) {
		return true
	}
	name := h.boundName(function)
	if name == syntax.None {
		return !slices.ContainsFunc(sites, func(s *Site) bool { return h.Contains(s.Node, function) })
	}
	variable := h.Variables[name]
	if variable == nil || variable.Global() || h.isExported(variable.Leaf()) {
		return true
	}
	return slices.ContainsFunc(variable.Uses, func(use int) bool {
		node := &h.Nodes[use]
		return use != name && node.Field != "callee" && (h.Kind(node.Parent) != syntax.Arguments ||
			!slices.ContainsFunc(h.sitesAt[h.Parent(node.Parent)], func(s *Site) bool { return s.Function == function }))
	})
}

func (h *Heap) isExported(name int) bool {
	declaration := h.Parent(name)
	if h.Kind(declaration) == syntax.Declarator {
		declaration = h.Parent(declaration)
	}
	return h.Kind(h.Parent(declaration)) == syntax.Export
}
