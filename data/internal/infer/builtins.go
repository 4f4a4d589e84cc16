package infer

import (
	"strings"

	"github.com/tanto-repair/tanto/data/internal/infer/standard"
)

// standardClasses gives the class of each standard type that is more than a Builtin.
var standardClasses = map[string]Type{
	"String": String, "Number": Number, "Boolean": Boolean, "Array": Array, "Match": Array, "Map": Map, "Set": Set, "Promise": Promise,
	"Function": Function, "RegExp": RegExp, "Date": Date, "Error": Error, "Element": Element, "Document": Element, "Window": Element,
	"Event": Event, "Iterator": Iterable, "NodeList": Iterable, "HTMLCollection": Iterable, "Ref": Ref, "Component": Instance,
	"static.String": Function, "static.Number": Function, "static.Boolean": Function, "static.Symbol": Function,
}

// standardNames gives the standard type of a value of which only the class is known.
var standardNames = [typeCount]string{
	String: "String", Number: "Number", Boolean: "Boolean", Array: "Array", Map: "Map", Set: "Set", Promise: "Promise", RegExp: "RegExp",
	Date: "Date", Error: "Error", Function: "Function", AsyncFunction: "Function", Setter: "Function", Element: "Element", Event: "Event", Ref: "Ref",
}

func (v *value) standardType() *standard.Type {
	if v.standard != nil || standardNames[v.class] == "" {
		return v.standard
	}
	return standard.Lookup(standardNames[v.class])
}

// standardValue describes a value of a standard type.
func standardValue(name string) *value {
	class, listed := standardClasses[name]
	if listed && standardNames[class] == name {
		return plain[class]
	}
	t := standard.Lookup(name)
	switch {
	case t == nil:
		return unknown
	case listed:
	case t.HoldsStrings():
		class = String
	case strings.HasPrefix(name, "module."):
		class = Module
	case t.Member("@new") != nil:
		class = Class
	default:
		class = Builtin
	}
	return &value{class: class, standard: t}
}

// standardMember describes a member of a standard type, as read from a receiver.
func (f *File) standardMember(member *standard.Member, receiver *value) *value {
	switch {
	case !member.Method:
		return f.resolve(member.Type, receiver, none)
	case strings.HasPrefix(member.Type, "Promise"):
		return &value{class: AsyncFunction, method: member, element: receiver}
	}
	return &value{class: Function, method: member, element: receiver}
}

// resolve reads a type in the notation of standard/declared.txt, for a receiver and a call, which may be none.
func (f *File) resolve(notation string, receiver *value, call int) *value {
	switch notation {
	case "", "any":
		return unknown
	case "string", "number", "boolean", "void":
		return predefinedValue(notation)
	case "null":
		return plain[Nullish]
	case "object":
		return plain[Object]
	case "class":
		return plain[Class]
	case "jsx":
		return plain[JSX]
	case "this":
		return receiver.notNull()
	case "T":
		return receiver.elementOrUnknown()
	case "A":
		return f.value(f.first(f.arguments(call)))
	case "E":
		return f.value(f.first(f.arguments(call))).item()
	case "R":
		return f.callbackResult(call)
	case "P":
		return f.callbackResult(call).awaited()
	case "State":
		return &value{class: Array, state: true, element: f.initialValue(call)}
	case "Ref":
		return containerOf(Ref, f.initialValue(call))
	}
	if rest, ok := strings.CutSuffix(notation, "?"); ok {
		return f.resolve(rest, receiver, call).orNull()
	}
	if rest, ok := strings.CutSuffix(notation, "[]"); ok {
		return containerOf(Array, f.resolve(rest, receiver, call))
	}
	name, argument, generic := strings.Cut(notation, "<")
	if isCallback(notation) {
		return &value{class: Function, callback: notation, element: receiver}
	}
	if v := standardValue(name); generic {
		return v.with(func(v *value) { v.element = f.resolve(argument[:len(argument)-1], receiver, call) })
	}
	return standardValue(name)
}

func isCallback(notation string) bool {
	name, _, _ := strings.Cut(notation, "<")
	return name == "do" || name == "fn" || name == "is"
}

func (f *File) callbackResult(call int) *value {
	if result := f.result(f.value(f.first(f.arguments(call))), none); result.class != Void {
		return result
	}
	return unknown
}

// initialValue is what a call of useState or useRef holds.
func (f *File) initialValue(call int) *value {
	initial := f.first(f.arguments(call))
	v := f.value(initial)
	if declared := f.first(f.child(call, "type_arguments")); declared != none {
		if v = f.annotated(declared); initial == none || f.isNullish(initial) {
			return v.orNull()
		}
		return v
	}
	switch {
	case initial == none || v.class == Nullish:
		return unknown.orNull()
	case v.isFunction():
		return f.callbackResult(call).opened()
	}
	return v.opened()
}

// callbackParameter is what a standard function passes to an expected callback.
func (f *File) callbackParameter(expected *value, index int) *value {
	_, list, _ := strings.Cut(strings.TrimSuffix(expected.callback, ">"), "<")
	for notation := range strings.SplitSeq(list, ";") {
		if index--; index < 0 {
			return f.resolve(notation, expected.element, none)
		}
	}
	return unknown
}

// global describes a name that the file does not declare.
func (f *File) global(name string) *value {
	if member := standard.Lookup("global").Member(name); member != nil {
		return f.standardMember(member, unknown)
	}
	// Excerpts and pages use React without importing it.
	if react := standardValue("module.react"); name == "React" {
		return react
	} else if strings.HasPrefix(name, "use") {
		return f.member(react, name)
	}
	return unknown
}

// module describes what a specifier, such as "fs" or "./a", imports.
func (f *File) module(specifier int) *value {
	name := f.name(specifier)
	if t := standard.Lookup("module." + strings.TrimPrefix(name, "node:")); t != nil {
		return &value{class: Module, standard: t}
	}
	if len(f.exports[name]) > 0 {
		return &value{class: Module, node: specifier}
	}
	return plain[Module]
}
