package heap

import (
	"slices"

	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// callbackArguments lists what the functions at a call pass to the callback at a position, in the caller's terms.
func (h *Heap) callbackArguments(call, position int) (places []Place) {
	for _, site := range h.sitesAt[call] {
		parameter := h.ParameterAt(site.Function, position)
		if site.Kind != Direct || h.Kind(parameter) != syntax.Identifier {
			continue
		}
		for _, use := range h.Variables[parameter].Uses {
			if h.Nodes[use].Field != "callee" {
				continue
			}
			for argument := range h.Children(h.Child(h.Parent(use), "arguments")) {
				for _, p := range h.spreadPlaces(argument) {
					aliases, _ := h.Aliases(p, findFunction)
					for _, alias := range aliases {
						if given, _ := h.Passed(alias, site); h.Crosses(alias, site.Function) {
							places = append(places, given...)
						}
					}
				}
			}
			if len(places) >= maxPlaces {
				return places[:maxPlaces]
			}
		}
	}
	return places
}

// resolveCallbacks assumes that a function passed to a call, alone or in a literal, gets called.
func (r *callResolver) resolveCallbacks(call int) {
	if r.AssignsLiterals(call) {
		return
	}
	receiver, name := r.Method(call)
	if inv, found := r.indirect[call]; found && !inv.bound { // as in [].forEach.call(list, callback)
		receiver, name = inv.receiver, inv.name
	}
	list := r.Child(call, "arguments")
	position := 0
	for argument := range r.Children(list) {
		for _, callback := range r.callables(argument) {
			if position == 0 && r.GlobalName(receiver) == "Reflect" && r.Resolved(call) {
				break // it is the function that is called
			}
			site := Site{Node: call, Kind: Deferred, Arguments: []int{argument}, Opaque: true}
			if r.Resolved(call) && r.onlyCallsParameter(call, position) {
				site.Kind = Callback
			} else if !r.Resolved(call) && iterators[name] {
				site.Kind = Callback
				site.elements = extend(r.Places(receiver), AnyName)
				if position > 0 { // as in _.each(list, callback)
					site.elements = extend(r.Places(r.First(list)), AnyName)
				}
			}
			if r.Resolved(call) {
				site.elements = r.callbackArguments(call, position)
			}
			if next := r.Nodes[argument].End; site.Kind == Callback && takesThis[name] && r.Contains(call, next) && r.Kind(next) != syntax.This {
				site.receiver = r.Places(next)
			}
			r.applyBinding(&site, argument)
			if function := int(callback.Root); syntax.IsFunction(r.Kind(function)) && !r.isAccessor(function) {
				r.add(site, callback)
			}
		}
		if r.Kind(argument) == syntax.Object {
			for member := range r.Children(argument) {
				if r.Kind(member) == syntax.Pair {
					member = r.Last(member)
				}
				if syntax.IsFunction(r.Kind(member)) {
					r.add(Site{Node: call, Kind: Deferred, Arguments: []int{member}, Opaque: true}, rootAt(member))
				}
			}
		}
		position++
	}
}

// onlyCallsParameter reports whether the functions at a call do nothing with an argument but call it.
func (h *Heap) onlyCallsParameter(call, position int) bool {
	for _, site := range h.sitesAt[call] {
		if site.Kind != Direct {
			continue
		}
		parameter := h.ParameterAt(site.Function, position)
		if h.Kind(parameter) != syntax.Identifier || slices.ContainsFunc(h.Variables[parameter].Uses, func(use int) bool {
			return h.Nodes[use].Field != "callee" || h.Function(use) != site.Function
		}) {
			return false
		}
	}
	return true
}
