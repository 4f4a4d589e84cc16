package heap

import (
	"unicode"
	"unicode/utf8"

	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// sharedThis is the this that all methods of one home object share. The home is a
// prototype, an object literal or, for static members, the class.
func (h *Heap) sharedThis(home Place, member int) Place {
	if h.IsThis(home) && home.Len == 0 {
		return home
	}
	root, known := h.sharedThises[home]
	if !known {
		root = int32(len(h.Nodes) + len(h.thisMembers))
		h.sharedThises[home], h.thisMembers = root, append(h.thisMembers, member)
		h.link(Place{Root: root}, home, toHome)
	}
	return Place{Root: root}
}

// thisHolder is the function or class member that gives meaning to this at n, or the root.
func (h *Heap) thisHolder(n int) int {
	for n = h.Parent(n); n > 0; n = h.Parent(n) {
		switch h.Kind(n) {
		case syntax.FunctionDeclaration, syntax.Method, syntax.FieldDefinition, syntax.StaticBlock:
			return n
		case syntax.Function:
			if !h.boundToThis(n) {
				return n
			}
		}
	}
	return 0
}

// boundToThis recognises function () {}.bind(this) and f(function () {}, this).
func (h *Heap) boundToThis(function int) bool {
	n := h.Wrapped(function)
	parent := h.Parent(n)
	if h.Kind(parent) == syntax.Arguments {
		next := h.Nodes[n].End
		return h.Contains(parent, next) && h.Kind(next) == syntax.This
	}
	return h.Kind(parent) == syntax.Member && h.Value(h.Last(parent)) == "bind" &&
		h.Kind(h.First(h.Child(h.Parent(parent), "arguments"))) == syntax.This
}

func (h *Heap) thisAt(n int) []Place { return []Place{h.thisOf(h.thisHolder(n))} }

// hasOwnThis reports whether a call of the function sets its this.
func (h *Heap) hasOwnThis(function int) bool {
	kind := h.Kind(function)
	return kind != syntax.Arrow && (kind != syntax.Function || !h.boundToThis(function))
}

func (h *Heap) thisOf(holder int) Place {
	if holder == 0 {
		return h.sharedThis(rootAt(0), 0)
	}
	return h.sharedThis(h.homeOf(holder), holder)
}

// homeOf judges from where a function is written which object it serves.
func (h *Heap) homeOf(holder int) Place {
	parent := h.Parent(h.Wrapped(holder))
	switch h.Kind(parent) {
	case syntax.ClassBody:
		if h.Kind(holder) == syntax.StaticBlock || h.HasKeyword(holder, "static") {
			return rootAt(h.Parent(parent))
		}
		return rootAt(h.Parent(parent)).with(prototype)
	case syntax.FieldDefinition:
		return h.homeOf(parent)
	case syntax.Pair:
		return h.literalHome(h.Parent(parent))
	case syntax.Object:
		return h.literalHome(parent)
	}
	name := h.boundName(holder)
	places := h.findPlaces(name)
	if len(places) == 0 {
		return rootAt(holder).with(prototype)
	}
	if first, _ := utf8.DecodeRuneInString(h.keyText(h.Last(name))); places[0].Len > 0 && !unicode.IsUpper(first) {
		if objects := h.findPlaces(h.First(name)); len(objects) > 0 {
			return objects[0]
		}
	}
	return places[0].with(prototype)
}

// boundName is the name or member to which a function or literal is first given, or None.
func (h *Heap) boundName(value int) int {
	n := h.Wrapped(value)
	switch parent := h.Parent(n); {
	case h.Kind(value) == syntax.FunctionDeclaration:
		return h.Child(value, "name")
	case (h.Kind(parent) == syntax.Declarator || h.Kind(parent) == syntax.Assignment) && n != parent+1:
		return parent + 1
	}
	return syntax.None
}

// literalHome gives the literal in K.prototype = {…} and in extend(K.prototype, {…}) the home of K's methods.
func (h *Heap) literalHome(object int) Place {
	target := h.boundName(object)
	if parent := h.Parent(object); h.Kind(parent) == syntax.Arguments && object != parent+1 {
		target = parent + 1
	}
	for _, p := range h.findPlaces(target) {
		if p.Len > 0 && p.Path[p.Len-1] == prototype {
			return p
		}
	}
	return rootAt(object)
}

// heritage is the expression after extends, or None.
func (h *Heap) heritage(class int) int { return h.First(h.Child(class, "heritage")) }

func (h *Heap) superAt(n int) []Place {
	holder := h.thisHolder(n)
	if h.Kind(h.Parent(holder)) != syntax.ClassBody {
		return nil
	}
	home := h.homeOf(holder)
	base := h.findPlaces(h.heritage(int(home.Root)))
	if h.Nodes[n].Field == "callee" {
		return base
	}
	return extend(base, home.names()...)
}

// IsReceiver reports whether the root of p is the this that a call gives the function.
func (h *Heap) IsReceiver(p Place, function int) bool {
	return h.IsThis(p) && p.Instance == 0 && (syntax.IsFunction(h.Kind(function)) || h.Kind(function) == syntax.FieldDefinition) && h.hasOwnThis(function) &&
		h.thisOf(function).Root == p.Root
}
