package infer

import "strings"

func (f *File) fillClass(s *shape, class int, static bool) (complete bool) {
	complete = f.field(f.first(class)) != "decorator"
	for member := range f.children(f.last(class)) {
		switch leaf := f.memberName(member); {
		case f.hasKeyword(member, "static") != static:
		case f.kind(member) == "index_signature":
			complete = false
		case f.text(leaf) == "constructor":
			for parameter := range f.children(f.child(member, "parameters")) {
				if f.kind(parameter) == "modified_parameter" {
					s.add(f.text(f.parameterName(parameter)), f.parameterName(parameter))
				}
			}
		default:
			f.addMember(s, leaf)
		}
	}
	for n := class; n < f.nodes[class].End; n++ {
		if f.nodes[n].Kind != "this" {
			continue
		}
		switch p := f.parent(n); {
		case f.kind(p) == "member_expression" && f.isAssigned(p):
			if holder, isStatic := f.thisHolder(n); holder == class && isStatic == static {
				s.add(f.text(f.last(p)), f.last(p))
			}
		case f.kind(p) == "subscript_expression" && f.isAssigned(p), f.kind(p) == "arguments" && n == p+1 && copiesMembers[f.calleeName(f.parent(p))]:
			complete = false
		}
	}
	if heritage := f.child(class, "heritage"); heritage != none && static {
		complete = f.inherit(s, f.value(f.first(heritage))) && complete
	} else if heritage != none {
		complete = f.inherit(s, f.baseInstance(class)) && complete
	}
	return complete
}

// copiesMembers has the functions that give their first argument more members.
var copiesMembers = wordSet("assign extend defineProperty defineProperties merge mixin defaults call apply")

func (f *File) instanceOf(class int) *value {
	if isErrorName(f.lastName(f.first(f.child(class, "heritage")))) {
		return &value{class: Error, node: class}
	}
	return &value{class: Instance, node: class}
}

func isErrorName(name string) bool {
	return strings.HasSuffix(name, "Error") || strings.HasSuffix(name, "Exception")
}

// baseInstance describes an instance of the class that a class extends.
func (f *File) baseInstance(class int) *value {
	expression := f.first(f.child(class, "heritage"))
	base := f.value(expression)
	if isClass(f.kind(base.node)) {
		return f.instanceOf(base.node)
	}
	if constructor := base.standard.Member("@new"); constructor != nil {
		return f.resolve(constructor.Type, unknown, none)
	}
	if f.isComponent(class) && f.text(f.first(expression)) == "React" {
		return standardValue("Component")
	}
	return unknown
}

func (f *File) isComponent(class int) bool {
	name := f.lastName(f.first(f.child(class, "heritage")))
	return name == "Component" || name == "PureComponent"
}

// thisHolder is the class or object literal whose member gives this its value at a node, or else the function that does, or none.
func (f *File) thisHolder(n int) (holder int, static bool) {
	for n = f.parent(n); n != none; n = f.parent(n) {
		switch p := f.parent(n); f.kind(n) {
		case "method_definition", "field_definition", "class_static_block":
			if f.kind(p) == "class_body" {
				return f.parent(p), f.kind(n) == "class_static_block" || f.hasKeyword(n, "static")
			}
			return p, false
		case "function_expression", "function_declaration":
			if f.kind(p) == "pair" {
				return f.parent(p), false
			}
			return n, false
		}
	}
	return none, false
}

func (f *File) this(n int) *value {
	switch holder, static := f.thisHolder(n); {
	case isClass(f.kind(holder)) && static:
		return &value{class: Class, node: holder}
	case isClass(f.kind(holder)):
		return f.instanceOf(holder)
	case f.kind(holder) == "object":
		return &value{class: Object, node: holder, open: true}
	}
	return unknown
}

func (f *File) superValue(n int) *value {
	holder, static := f.thisHolder(n)
	switch {
	case !isClass(f.kind(holder)):
		return unknown
	case static || f.field(n) == "callee":
		return f.value(f.first(f.child(holder, "heritage")))
	}
	return f.baseInstance(holder)
}
