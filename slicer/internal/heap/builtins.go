package heap

import (
	"strings"
	"unicode"

	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// What is assumed of methods that the file does not define. The names are those
// of the standard library, and of the libraries that copy its style.
var (
	// These globals are namespaces: no call changes them.
	namespaces = words("console Math JSON Object Array Number String Symbol Reflect Promise Date Intl")
	// These change the receiver, also as the first word of a name such as setTime.
	mutators = words("push pop shift unshift splice sort reverse fill copy add set delete clear next " +
		"append prepend insert remove put write")
	// These leave the receiver alone even where their result is ignored.
	readers = words("log info warn error debug trace then catch finally call apply bind " +
		"slice concat join includes indexOf has get at keys values entries toString " +
		"trim trimStart trimEnd toUpperCase toLowerCase split substring charAt startsWith endsWith padStart padEnd match toFixed")
	// These call their callback before they return, with the receiver's elements.
	iterators = words("forEach each map flatMap filter find findIndex findLast findLastIndex some every " +
		"reduce reduceRight sort toSorted from replace replaceAll")
	// These take the this of their callback as the next argument.
	takesThis = words("forEach map flatMap filter find findIndex findLast findLastIndex some every from")
	// These change their first argument, when a namespace or a utility library owns them.
	extenders = words("assign extend merge mixin defaults inherits defineProperty defineProperties setPrototypeOf")
)

func words(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

// ImplicitMethods lists the methods of the value at p that the language calls by itself,
// to iterate or convert it, as far as the file has any of those names.
func (h *Heap) ImplicitMethods(p Place) (methods []Place) {
	for _, text := range []string{"Symbol.iterator", "Symbol.asyncIterator", "Symbol.toPrimitive", "toString", "valueOf", "toJSON"} {
		if name := h.names[text]; h.defined[name] {
			methods = append(methods, p.with(name))
		}
	}
	return methods
}

// Method splits a call such as a.b() into its receiver and the method's name.
// The receiver is None for a call of another form.
func (h *Heap) Method(call int) (receiver int, name string) {
	callee := h.Unwrap(h.First(call))
	if kind := h.Kind(callee); h.Kind(call) != syntax.Call || kind != syntax.Member && kind != syntax.Subscript {
		return syntax.None, ""
	}
	return h.First(callee), h.keyText(h.Last(callee))
}

// GlobalName is the name of n if it is a variable that the file does not declare.
func (h *Heap) GlobalName(n int) string {
	if n == syntax.None || h.Variables[n] == nil || !h.Variables[n].Global() {
		return ""
	}
	return h.Variables[n].Name
}

func (h *Heap) firstArgument(call int) int { return h.First(h.Child(call, "arguments")) }

// extendsArgument recognises calls such as Object.assign(target, source).
func (h *Heap) extendsArgument(inv invocation) bool {
	return (extenders[inv.name] || h.GlobalName(inv.receiver) == "Reflect" && (inv.name == "set" || inv.name == "deleteProperty")) &&
		(len(inv.arguments) > 1 || inv.list != syntax.None || h.Kind(inv.at(0)) == syntax.Spread)
}

// extended lists the places of the object that such a call changes.
func (h *Heap) extended(inv invocation) []Place {
	if len(inv.arguments) == 0 {
		return h.argumentPlaces(inv, 0)
	}
	return h.spreadPlaces(inv.arguments[0])
}

// AssignsLiterals recognises the statement Object.assign(target, {…}), which is one write for each member.
func (h *Heap) AssignsLiterals(call int) bool {
	if receiver, name := h.Method(call); name != "assign" || h.GlobalName(receiver) != "Object" || !h.Discarded(call) {
		return false
	}
	target := h.firstArgument(call)
	if target == syntax.None || !h.Contains(call, h.Nodes[target].End) {
		return false
	}
	source := h.Nodes[target].End
	return h.Kind(source) == syntax.Object && h.Nodes[source].End == h.Nodes[call].End && h.isPlain(source)
}

func (h *Heap) isPlain(literal int) bool {
	for member := range h.Children(literal) {
		if h.Kind(member) == syntax.Spread || h.isAccessor(member) {
			return false
		}
	}
	return true
}

// OnlyWrites reports whether a call changes this argument without reading it.
func (h *Heap) OnlyWrites(call, argument int) bool {
	receiver, name := h.Method(call)
	return argument == h.firstArgument(call) && h.GlobalName(receiver) == "Object" && extenders[name] && h.Discarded(call)
}

// changedBy is the property that a call of unknown code changes.
func (h *Heap) changedBy(inv invocation) Name {
	switch {
	case inv.name == "inherits":
		return prototype
	case inv.name == "defineProperty" && h.GlobalName(inv.receiver) == "Object" && h.extendsArgument(inv):
		return h.keyName(inv.at(1))
	}
	return AnyName
}

// Inherits reports whether a call only makes one object inherit from another, and so reads neither.
func (h *Heap) Inherits(call int) bool {
	receiver, name := h.Method(call)
	return name == "inherits" || h.GlobalName(receiver) == "Object" && (name == "create" || name == "setPrototypeOf")
}

// verbOf is the first word of a name such as setTime.
func verbOf(name string) string {
	if end := strings.IndexFunc(name, unicode.IsUpper); end > 0 {
		return name[:end]
	}
	return name
}

// mutatedBy lists the places of the object that a call of unknown code changes.
// Only for the standard library's methods is that more than a guess.
func (h *Heap) mutatedBy(inv invocation) (objects []Place, certain bool) {
	if h.extendsArgument(inv) {
		return h.extended(inv), true
	}
	call, receiver, name := inv.call, inv.receiver, inv.name
	if receiver == syntax.None || namespaces[h.GlobalName(receiver)] {
		return nil, false
	}
	if name == "exec" || name == "test" {
		if pattern := h.constantValue(receiver); h.Kind(pattern) == syntax.Regex {
			flags := h.Value(pattern)[strings.LastIndexByte(h.Value(pattern), '/')+1:]
			if strings.ContainsAny(flags, "gy") { // it keeps its lastIndex
				return h.Places(receiver), true
			}
		}
	}
	// A call whose result is ignored must be there for its effect. On this, that
	// guess would tie every method of a class to every other.
	forEffect := !readers[name] && !iterators[name] && h.Kind(receiver) != syntax.This && h.Discarded(call)
	if !mutators[verbOf(name)] && !forEffect {
		return nil, false
	}
	// In a.b().c(), b is taken to return a, as in a fluent interface.
	for forEffect && h.Kind(receiver) == syntax.Call && !h.Resolved(receiver) {
		inner, name := h.Method(receiver)
		if inner == syntax.None || readers[name] || iterators[name] || returnElement[name] || returnElements[name] ||
			namespaces[h.GlobalName(inner)] || h.Kind(inner) == syntax.This {
			break
		}
		receiver = inner
	}
	return h.Places(receiver), mutators[name]
}

// Harmless reports whether a call of unknown code can be trusted not to throw.
func (h *Heap) Harmless(call int) bool {
	receiver, name := h.Method(call)
	global := h.GlobalName(receiver)
	return global == "console" || global == "Math" || name == "push"
}
