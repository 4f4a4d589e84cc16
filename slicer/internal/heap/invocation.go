package heap

import (
	"slices"

	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// invocation is what a call does once call, apply, bind and Reflect are seen through:
// a.push.apply(a, b), push.call(a, ...b) and a.push.bind(a)(...b) all invoke push on a.
type invocation struct {
	call      int
	function  int    // the expression that yields the function
	name      string // the property that holds the function, or empty
	receiver  int    // or None
	arguments []int
	list      int // an array whose elements follow the arguments, or None

	argument   int  // the argument of the call that holds the function, or None if its callee does
	bound      bool // the receiver was given to an earlier call of bind
	constructs bool
	steps      int // how many of call, apply and bind were seen through
}

// direct takes a call at face value.
func (h *Heap) direct(call int) invocation {
	receiver, name := h.Method(call)
	return invocation{
		call: call, function: h.First(call), name: name, receiver: receiver, list: syntax.None, argument: syntax.None,
		arguments: slices.Collect(h.Children(h.Child(call, "arguments"))), constructs: h.Kind(call) == syntax.New,
	}
}

// unknownInvocations lists the code from other files that a call runs.
func (h *Heap) unknownInvocations(call int) []invocation {
	if h.Resolved(call) {
		return h.passedMethods[call]
	}
	all := append([]invocation{h.direct(call)}, h.passedMethods[call]...)
	if inv, found := h.indirect[call]; found {
		all = append(all, inv)
	}
	return all
}

// Binding is a method from another file that a call runs on an object that it does not name, as add(1) does after
// add = set.add.bind(set).
type Binding struct {
	Receiver int
	Argument int // that holds the method, or None if the callee does
}

// Bindings lists those of a call.
func (h *Heap) Bindings(call int) (bindings []Binding) {
	if inv := h.indirect[call]; inv.bound && !h.Resolved(call) {
		bindings = append(bindings, Binding{inv.receiver, syntax.None})
	}
	for _, inv := range h.passedMethods[call] {
		bindings = append(bindings, Binding{inv.receiver, inv.argument})
	}
	return bindings
}

// at is the argument at a position, or None.
func (inv *invocation) at(position int) int {
	if position >= len(inv.arguments) {
		return syntax.None
	}
	return inv.arguments[position]
}

// argumentPlaces lists the places of all the arguments from a position on.
func (h *Heap) argumentPlaces(inv invocation, position int) (places []Place) {
	for _, argument := range inv.arguments[min(position, len(inv.arguments)):] {
		places = append(places, h.spreadPlaces(argument)...)
	}
	return append(places, extend(h.Places(inv.list), AnyName)...)
}

// Function.prototype.call.bind(f)(a) takes two steps, and nothing in use takes more than this.
const maxInvocationSteps = 4

// seeThrough follows call, apply, bind and Reflect to the function that runs in the end.
func (r *callResolver) seeThrough(inv invocation) invocation {
	if name, namespace := r.builtinAlias(inv.function); namespace != syntax.None {
		inv.name, inv.receiver = name, namespace
		inv.steps++
	}
	for ; inv.steps < maxInvocationSteps; inv.steps++ {
		switch reflects := r.GlobalName(inv.receiver) == "Reflect"; {
		case reflects && inv.name == "construct":
			inv.function, inv.receiver, inv.constructs = inv.at(0), syntax.None, true
			r.passList(&inv, inv.at(1))
		case reflects && inv.name == "apply":
			inv.function, inv.receiver = inv.at(0), inv.at(1)
			r.passList(&inv, inv.at(2))
		case inv.receiver != syntax.None && inv.name == "apply":
			inv.function, inv.receiver = inv.receiver, inv.at(0)
			r.passList(&inv, inv.at(1))
		case inv.receiver != syntax.None && inv.name == "call":
			inv.function, inv.receiver = inv.receiver, inv.at(0)
			inv.arguments = inv.arguments[min(1, len(inv.arguments)):]
		default:
			binds := r.bindCalls(inv.function)
			if len(binds) == 0 || inv.bound {
				return inv
			}
			bind := r.direct(binds[0])
			inv.function, inv.receiver, inv.bound = bind.receiver, bind.at(0), true
			inv.arguments = slices.Concat(bind.arguments[min(1, len(bind.arguments)):], inv.arguments)
		}
		var namespace int
		if inv.name, namespace = r.functionName(inv.function); namespace != syntax.None {
			inv.receiver = namespace // Object.assign takes no notice of its this
		}
	}
	return inv
}

// passList makes the elements of an array the arguments.
func (h *Heap) passList(inv *invocation, array int) {
	inv.arguments, inv.list = nil, array
	if h.Kind(array) == syntax.Array {
		inv.arguments, inv.list = slices.Collect(h.Children(array)), syntax.None
	}
}

// bindCalls lists the calls of bind that can have made the value of an expression.
func (r *callResolver) bindCalls(n int) (calls []int) {
	if !r.binds {
		return nil
	}
	for _, p := range r.Places(n) {
		aliases, _ := r.Aliases(p, findCallee)
		for _, a := range aliases {
			if a.Len > 0 || r.IsThis(a) {
				continue
			}
			if _, name := r.Method(int(a.Root)); name == "bind" {
				calls = append(calls, int(a.Root))
			}
		}
	}
	return calls
}

// functionName is the name under which other files know the function that an expression yields: splice after
// const cut = [].splice. For a function of a namespace such as Object, it also gives the leaf of that.
func (h *Heap) functionName(n int) (name string, namespace int) {
	switch n = h.Unwrap(n); h.Kind(n) {
	case syntax.Member, syntax.Subscript:
		if namespaces[h.GlobalName(h.First(n))] {
			return h.keyText(h.Last(n)), h.First(n)
		}
		return h.keyText(h.Last(n)), syntax.None
	case syntax.Identifier:
		for _, p := range h.Places(n) {
			aliases, _ := h.Aliases(p, findFunction)
			if i := slices.IndexFunc(aliases, func(a Place) bool { return a.Len > 0 }); i >= 0 {
				property := aliases[i]
				if name = h.spellings[property.Path[property.Len-1]]; property.Len == 1 && !h.IsThis(property) && namespaces[h.GlobalName(int(property.Root))] {
					return name, int(property.Root)
				}
				return name, syntax.None
			}
		}
		return h.Value(n), syntax.None
	}
	return "", syntax.None
}

// builtinAlias is functionName for a variable that the file sets, as in const { assign } = Object.
func (h *Heap) builtinAlias(n int) (name string, namespace int) {
	if h.Kind(n) != syntax.Identifier || h.Variables[n] == nil || h.Variables[n].Global() || !h.IsInitialised(h.Variables[n].Leaf()) {
		return "", syntax.None
	}
	return h.functionName(n)
}

// findPassedMethods notes the methods that change their receiver and that a call is given to run:
// more.forEach(set.add, set) and fill(list.push.bind(list)).
func (r *callResolver) findPassedMethods(call int) {
	receiver, name := r.Method(call)
	if !r.binds && !iterators[name] {
		return
	}
	for argument := range r.Children(r.Child(call, "arguments")) {
		inv := invocation{call: call, function: argument, receiver: syntax.None, list: syntax.None, argument: argument}
		if iterators[name] {
			inv.list = receiver
		}
		if binds := r.bindCalls(argument); len(binds) > 0 {
			inv.function, _ = r.Method(binds[0])
			inv.receiver = r.firstArgument(binds[0])
		} else if next := r.Nodes[argument].End; iterators[name] && r.Contains(call, next) {
			inv.receiver = next
		}
		if inv.receiver == syntax.None {
			continue
		}
		if inv.name, _ = r.functionName(inv.function); mutators[verbOf(inv.name)] && len(r.callables(inv.function)) == 0 {
			r.passedMethods[call] = append(r.passedMethods[call], inv)
		}
	}
}
