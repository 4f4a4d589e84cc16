package infer

import "strings"

// annotation is the type that a declaration is given, or none.
func (f *File) annotation(declaration int) int { return f.first(f.child(declaration, "type")) }

// annotated describes the values of a TypeScript type.
func (f *File) annotated(n int) *value {
	switch f.kind(n) {
	case "type_annotation", "parenthesized_type", "readonly_type":
		return f.annotated(f.first(n))
	case "predefined_type":
		return predefinedValue(f.text(n))
	case "string":
		return &value{class: String, node: n}
	case "number", "boolean", "null":
		return f.value(n)
	case "template_literal_type":
		return plain[String]
	case "type_predicate_annotation":
		return plain[Boolean]
	case "array_type":
		return containerOf(Array, f.annotated(f.first(n)))
	case "tuple_type":
		return plain[Array]
	case "object_type":
		return f.objectTypeValue(n, n)
	case "intersection_type":
		for c := range f.children(n) {
			if f.annotated(c).class != Object {
				return unknown
			}
		}
		return &value{class: Object, node: n}
	case "function_type":
		return f.functionValue(n)
	case "constructor_type":
		return plain[Class]
	case "union_type":
		return f.unionValue(n)
	case "flow_maybe_type":
		return f.annotated(f.first(n)).orNull()
	case "type_identifier", "nested_type_identifier":
		return f.namedType(n, none)
	case "generic_type":
		return f.namedType(f.first(n), f.last(n))
	}
	return unknown
}

func predefinedValue(name string) *value {
	switch name {
	case "string":
		return plain[String]
	case "number":
		return plain[Number]
	case "boolean":
		return plain[Boolean]
	case "void":
		return plain[Void]
	case "undefined":
		return plain[Nullish]
	}
	return unknown
}

// objectTypeValue describes an interface or object type, which is a function if it can be called.
func (f *File) objectTypeValue(n, body int) *value {
	for c := range f.children(body) {
		if f.kind(c) == "call_signature" || f.kind(c) == "construct_signature" {
			return unknown
		}
	}
	return &value{class: Object, node: n}
}

func (f *File) unionValue(n int) *value {
	var joined *value
	onlyLiterals := true
	for c := range f.children(n) {
		onlyLiterals = onlyLiterals && (f.kind(c) == "string" || f.isNullish(c))
		if v := f.annotated(c); joined == nil {
			joined = v
		} else {
			joined = either(joined, v)
		}
	}
	switch {
	case joined == nil:
		return unknown
	case onlyLiterals && joined.class == String:
		return &value{class: String, node: n, nullable: joined.nullable}
	}
	return joined
}

// namedType describes a type's name, with a list of type arguments or none.
func (f *File) namedType(name, arguments int) *value {
	if f.kind(name) == "nested_type_identifier" {
		if f.text(f.first(name)) != "React" && f.text(f.first(name)) != "JSX" {
			return unknown
		}
		return f.reactType(f.text(f.last(name)), arguments)
	}
	declaration := f.tree.Declaration(name)
	if declaration == none {
		return f.globalType(f.text(name), arguments)
	}
	switch owner := f.parent(declaration); f.kind(owner) {
	case "type_alias_declaration":
		return f.value(owner)
	case "interface_declaration":
		return f.objectTypeValue(owner, f.last(owner))
	case "class_declaration", "class":
		return f.instanceOf(owner)
	case "import_specifier":
		switch original := f.text(f.child(owner, "name")); f.name(f.importSource(owner)) {
		case "react":
			return f.reactType(original, arguments)
		case "express":
			return standardValue("express." + original)
		}
	}
	return unknown
}

func (f *File) globalType(name string, arguments int) *value {
	switch name {
	case "Array", "ReadonlyArray":
		return containerOf(Array, f.annotated(f.first(arguments)))
	case "Promise":
		return containerOf(Promise, f.annotated(f.first(arguments)))
	case "Set", "ReadonlySet", "WeakSet":
		return containerOf(Set, f.annotated(f.first(arguments)))
	case "Map", "ReadonlyMap", "WeakMap":
		return containerOf(Map, f.annotated(f.last(arguments)))
	case "Record":
		return containerOf(Object, f.annotated(f.last(arguments)))
	case "Readonly":
		return f.annotated(f.first(arguments))
	case "Partial", "Required", "Omit", "Pick":
		// These have some of their argument's members, and perhaps not with the same need to be there.
		if v := f.annotated(f.first(arguments)); v.class == Object {
			return v.opened()
		}
		return unknown
	case "Date", "RegExp", "Error", "Function", "Element", "Document", "Window", "URL", "URLSearchParams", "Response", "Headers",
		"FormData", "File", "Buffer", "Storage", "DOMRect", "AbortController", "CanvasRenderingContext2D":
		return standardValue(name)
	}
	switch {
	case strings.HasPrefix(name, "HTML") && strings.HasSuffix(name, "Element"):
		return plain[Element]
	case strings.HasSuffix(name, "Event"):
		return plain[Event]
	}
	return unknown
}

func (f *File) reactType(name string, arguments int) *value {
	switch name {
	case "FC", "FunctionComponent", "VFC":
		return &value{class: Function, callback: "fn<T>", element: containerOf(Array, f.annotated(f.first(arguments)).opened())}
	case "RefObject":
		return containerOf(Ref, f.annotated(f.first(arguments)).orNull())
	case "MutableRefObject":
		return containerOf(Ref, f.annotated(f.first(arguments)))
	case "Element", "ReactElement":
		return plain[JSX]
	case "Dispatch":
		return plain[Function]
	}
	if strings.HasSuffix(name, "Event") {
		return plain[Event]
	}
	return unknown
}
