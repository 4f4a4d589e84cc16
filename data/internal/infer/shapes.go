package infer

import (
	"slices"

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
		for _, name := range f.exports[f.name(n)] {
			s.add(name, none)
		}
		return true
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
