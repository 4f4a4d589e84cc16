package infer

import (
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data/internal/infer/standard"
)

// shape lists the members of an object, class, interface, enum or module of the project's own.
type shape struct {
	names    []string
	leaves   map[string]int // the leaf that declares each member; none if its type cannot be told
	base     *standard.Type
	complete bool
}

type shapeKey struct {
	node   int
	static bool
}

func (s *shape) add(name string, leaf int) {
	if _, known := s.leaves[name]; !known && name != "" {
		s.leaves[name] = leaf
		s.names = append(s.names, name)
	}
}

// shapeOf returns nil for a value that has no shape.
func (f *File) shapeOf(v *value) *shape {
	if v.node == 0 || v.class == String || v.isFunction() {
		return nil
	}
	key := shapeKey{v.node, v.class == Class}
	if s := f.shapes[key]; s != nil || f.depth > maxDepth {
		return s
	}
	// The shape is stored while still empty and incomplete, for a type that extends itself.
	s := remember(&f.shapes, key, func() *shape { return &shape{leaves: map[string]int{}} })
	f.depth++
	s.complete = f.fill(s, v.node, key.static)
	f.depth--
	s.names = slices.Clip(s.names)
	return s
}

// fill adds the members that a node declares, and reports whether there can be no others.
func (f *File) fill(s *shape, n int, static bool) (complete bool) {
	switch f.kind(n) {
	case "string":
		names := f.exports[f.name(n)]
		for _, name := range names {
			if name != "*" {
				s.add(name, none)
			}
		}
		return !slices.Contains(names, "*")
	case "object":
		return f.addMembers(s, n) && len(s.names) > 0
	case "object_type", "object_pattern":
		return f.addMembers(s, n)
	case "enum_declaration":
		return f.addMembers(s, f.last(n))
	case "intersection_type":
		return f.inheritTypes(s, n)
	case "interface_declaration":
		complete = f.addMembers(s, f.last(n))
		return f.inheritTypes(s, f.child(n, "heritage")) && complete
	}
	return f.fillClass(s, n, static)
}

func (f *File) addMembers(s *shape, body int) (complete bool) {
	complete = true
	for member := range f.children(body) {
		switch leaf := f.memberName(member); {
		case f.kind(member) == "spread_element":
			complete = f.inherit(s, f.value(f.first(member))) && complete
		case f.text(leaf) == "" || f.kind(member) == "index_signature":
			complete = false
		default:
			f.addMember(s, leaf)
		}
	}
	return complete
}

// addMember forgets the type of a member that is declared twice, as overloads are. A getter tells that of its setter.
func (f *File) addMember(s *shape, leaf int) {
	name := f.name(leaf)
	if _, repeated := s.leaves[name]; repeated && !f.hasKeyword(f.parent(leaf), "set") {
		s.leaves[name] = none
	}
	s.add(name, leaf)
}

// memberName is the key of a member of an object, pattern, class, interface or enum, or of an attribute.
func (f *File) memberName(member int) int {
	switch f.kind(member) {
	case "pair", "pair_pattern", "object_assignment_pattern":
		return f.first(member)
	case "field_definition":
		return f.child(member, "property")
	case "shorthand_property_identifier", "shorthand_property_identifier_pattern", "property_identifier", "string":
		return member
	}
	return f.child(member, "name")
}

func (f *File) inheritTypes(s *shape, list int) (complete bool) {
	complete = true
	for c := range f.children(list) {
		complete = f.inherit(s, f.annotated(c)) && complete
	}
	return complete
}

func (f *File) inherit(s *shape, v *value) (complete bool) {
	base := f.shapeOf(v)
	if base == nil {
		if v.class == Unknown || v.standardType() == nil {
			return false
		}
		s.base = v.standardType()
		names, complete := s.base.Names()
		for _, name := range names {
			s.add(name, none)
		}
		return complete
	}
	for _, name := range base.names[:min(len(base.names), maxScan)] {
		s.add(name, base.leaves[name])
	}
	s.base = base.base
	return base.complete && !v.open && len(base.names) <= maxScan
}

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

// member describes a property of an object.
func (f *File) member(object *value, name string) *value {
	v := f.ownMember(object, name)
	if object.class == Instance && (name == "state" || name == "props") && isClass(f.kind(object.node)) && f.isComponent(object.node) {
		// The types are the arguments of Component<Props, State>.
		declared := f.first(f.child(f.child(object.node, "heritage"), "type_arguments"))
		if name == "state" {
			declared = f.next(declared)
		}
		if declared != none {
			v = f.annotated(declared).opened()
		}
		return v.with(func(v *value) { v.state = true })
	}
	if object.state && !v.isFunction() {
		return v.with(func(v *value) { v.state = true })
	}
	return v
}

func (f *File) ownMember(object *value, name string) *value {
	t := object.standardType()
	if s := f.shapeOf(object); s != nil {
		if leaf, has := s.leaves[name]; has && leaf != none {
			return f.memberValue(leaf)
		}
		t = s.base
	} else if t != nil && t.HoldsStrings() {
		t = plain[String].standardType()
	}
	if member := t.Member(name); member != nil {
		return f.standardMember(member, object)
	}
	switch {
	case object.class == Object && object.element != nil:
		return object.element
	case name == "length" && object.class == Unknown:
		return plain[Number]
	case name == "toString":
		return f.standardMember(standard.Lookup("Object").Member(name), object)
	}
	return unknown
}

// memberValue describes the member that a leaf declares.
func (f *File) memberValue(leaf int) *value {
	owner := f.parent(leaf)
	switch f.kind(owner) {
	case "method_definition", "method_signature":
		switch {
		case f.hasKeyword(owner, "get"):
			return f.returned(owner)
		case f.hasKeyword(owner, "set"):
			return unknown
		case f.hasKeyword(owner, "?"):
			return f.value(owner).orNull()
		}
		return f.value(owner)
	case "pair":
		return f.storedValue(f.last(owner))
	case "member_expression":
		// The first assignment says little about an object of the file's own that later ones replace.
		if v := f.storedValue(f.assignedValue(owner)); !v.isFunction() {
			return v
		}
		return plain[Function]
	case "field_definition", "property_signature":
		v := f.storedValue(f.child(owner, "value"))
		if declared := f.annotation(owner); declared != none {
			v = f.annotated(declared)
		}
		if f.hasKeyword(owner, "?") {
			return v.orNull()
		}
		return v
	}
	if f.tree.NamesVariable(leaf) && f.kind(leaf) != "private_property_identifier" {
		return f.value(leaf)
	}
	return unknown
}

// storedValue describes a member by its first value.
func (f *File) storedValue(n int) *value {
	switch v := f.value(n); {
	case v.class == Nullish:
		return unknown.orNull()
	case f.kind(v.node) == "object":
		return v.opened()
	default:
		return v
	}
}

// membersOf lists the names of a value's members.
func (f *File) membersOf(v *value) (names []string, complete bool) {
	if s := f.shapeOf(v); s != nil {
		return s.names, s.complete && !v.open
	}
	t := v.standardType()
	if t == nil {
		return nil, false
	} else if t.HoldsStrings() {
		t = plain[String].standardType()
	}
	return t.Names()
}

func (f *File) hasMember(v *value, name string) bool {
	if s := f.shapeOf(v); s != nil {
		_, has := s.leaves[name]
		return has || v.class == Class && plain[Function].standardType().Member(name) != nil
	}
	t := v.standardType()
	if t != nil && t.HoldsStrings() {
		t = plain[String].standardType()
	}
	return t.Member(name) != nil
}
