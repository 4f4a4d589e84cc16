package infer

import "github.com/tanto-repair/tanto/data/internal/infer/standard"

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
	case v.state:
		return v.with(func(v *value) { v.state = false }).opened()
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
	names, complete = t.Names()
	return names, complete && !v.open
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
