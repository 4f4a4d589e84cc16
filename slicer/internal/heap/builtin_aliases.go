package heap

import "github.com/tanto-repair/tanto/slicer/internal/syntax"

// How the standard library's methods move values. A Map's elements are taken to be its values.
var (
	storeArguments = words("push unshift add set splice fill")
	returnElement  = words("get at find findLast pop shift")
	returnElements = words("filter slice splice concat values toSorted toReversed toSpliced with flat")
	returnReceiver = words("sort reverse fill bind add set")
	collections    = words("Set Map WeakMap WeakSet")
)

// linkBuiltin records the aliases that well-known methods make.
func (h *Heap) linkBuiltin(inv invocation) {
	call, receiver, name := inv.call, inv.receiver, inv.name
	result, first := h.Places(call), inv.at(0)
	if h.AssignsLiterals(call) {
		return
	}
	if h.extendsArgument(inv) {
		h.linkAll(result, h.extended(inv), toValue)
		for _, source := range inv.arguments[min(1, len(inv.arguments)):] {
			h.linkAll(h.extended(inv), h.Places(source), toFallback)
		}
		return
	}
	if class := h.GlobalName(inv.function); collections[class] {
		elements := extend(h.Places(first), AnyName)
		if class == "Map" || class == "WeakMap" {
			elements = append(extend(elements, AnyName), elements...)
		}
		h.linkAll(extend(result, AnyName), elements, toValue)
		return
	}
	if receiver == syntax.None {
		return
	}
	switch h.GlobalName(receiver) + "." + name {
	case "Object.create":
		h.linkAll(result, h.Places(first), toFallback)
	case "Object.freeze", "Object.seal", "Promise.resolve":
		h.linkAll(result, h.Places(first), toValue)
	case "Object.values", "Object.entries":
		receiver = first
	case "Array.from", "Promise.all":
		receiver, name = first, "values"
	}
	elements := extend(h.Places(receiver), AnyName)
	if storeArguments[name] {
		h.linkAll(elements, h.argumentPlaces(inv, 0), toValue)
	}
	if inv.argument != syntax.None { // the result is not the method's
		return
	}
	for _, argument := range inv.arguments {
		if name == "concat" {
			h.linkAll(extend(result, AnyName), append(extend(h.Places(argument), AnyName), h.spreadPlaces(argument)...), toValue)
		}
	}
	if parameter := h.ParameterAt(first, 0); iterators[name] && parameter != syntax.None {
		h.linkAll([]Place{h.ParameterPlace(parameter)}, elements, toElement)
	}
	switch {
	case returnElement[name]:
		h.linkAll(result, elements, toValue)
	case returnElements[name]:
		h.linkAll(extend(result, AnyName), elements, toValue)
	case returnReceiver[name] && !h.Discarded(call):
		h.linkAll(result, h.Places(receiver), toValue)
	case name == "entries":
		h.linkAll(extend(result, AnyName, AnyName), elements, toValue)
	case name == "map":
		h.linkMapped(extend(result, AnyName), elements, first)
	}
}

// linkMapped links the elements that map gives to what its callback returns.
func (h *Heap) linkMapped(mapped, elements []Place, callback int) {
	if !syntax.IsFunction(h.Kind(callback)) {
		return
	}
	h.linkAll(mapped, []Place{h.resultOf(callback)}, toValue)
	if parameter := h.ParameterAt(callback, 0); parameter != syntax.None {
		h.linkAll([]Place{h.ParameterPlace(parameter)}, elements, toValue)
	}
}
