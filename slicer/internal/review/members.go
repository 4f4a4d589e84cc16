package review

import (
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// keyOf is the leaf that names a member of an object, a class, a type or a JSX tag, or None.
func (f *File) keyOf(member int) int {
	switch f.Kind(member) {
	case syntax.Shorthand, syntax.Property:
		return member
	case syntax.Pair:
		return f.Child(member, "key")
	case syntax.FieldDefinition:
		return f.Child(member, "property")
	case syntax.Method, syntax.JSXAttribute, syntax.EnumMember, "property_signature":
		return f.Child(member, "name")
	}
	return syntax.None
}

func (f *File) checkKeys(list int) {
	type slot struct {
		key              string
		static, isSetter bool // a getter and a setter share a key
	}
	seen := map[slot]int{}
	for member := range f.Children(list) {
		key := f.Value(f.keyOf(member))
		if key == "" {
			continue
		}
		s := slot{strings.Trim(key, `"`), f.HasKeyword(member, "static"), f.HasKeyword(member, "set")}
		if earlier, repeated := seen[s]; repeated {
			f.report("repeats a key", s.key, member, earlier)
		}
		seen[s] = member
	}
}

func (f *File) checkConstructor(method int) {
	if f.Value(f.keyOf(method)) != "constructor" || f.Kind(f.Parent(method)) != syntax.ClassBody {
		return
	}
	if f.Child(f.Parent(f.Parent(method)), "heritage") == syntax.None {
		return
	}
	for n := method; n < f.Nodes[method].End; n++ {
		if f.Kind(n) == syntax.Super && f.Nodes[n].Field == "callee" {
			return
		}
	}
	f.report("leaves a derived class without a call of super", "constructor", method, method)
}

// Reserved words that are also members of common objects, such as a promise's catch or a map's delete, are left out.
var reservedWords = words(`break case const debugger do else enum function if instanceof let new super switch this try typeof var void while
	await yield null true false undefined in class import export extends`)

// reservedProperty finds a keyword such as the `void` of `this.void`, where nothing else in the file has a member of that name.
func (c change) reservedProperty() error {
	for n := c.first; n < c.newEnd; n++ {
		node := &c.new.Nodes[n]
		if node.Kind != syntax.Property || c.new.Kind(node.Parent) != syntax.Member || !reservedWords[node.Value] {
			continue
		}
		// Assertions end in `.be.true` and the like.
		asserts := assertionWords[c.new.Value(c.new.Child(c.new.First(node.Parent), "property"))]
		if !asserts && !slices.ContainsFunc(c.old.Nodes, func(old syntax.Node) bool { return old.Kind == syntax.Property && old.Value == node.Value }) {
			return harm("uses a keyword as a property", node.Value)
		}
	}
	return nil
}

var assertionWords = words("be is not")

// definesMember reports whether leaf n names a class's field or method, or a parameter that is a field too.
func (f *File) definesMember(n int) bool {
	parent := f.Parent(n)
	if f.Kind(n) == syntax.Identifier {
		holder, parameter := f.holder(n)
		return f.Kind(holder) == syntax.Parameters && f.Kind(parameter) == syntax.ModifiedParameter && f.Child(parameter, "modifier") != syntax.None
	}
	return f.Kind(n) == syntax.Property && f.keyOf(parent) == n && f.Kind(f.Parent(parent)) == syntax.ClassBody
}

// removedMember finds a member that its class still reads from this, and that nothing else can supply.
func (c change) removedMember() error {
	// A little further, since a parameter stops being a field when the modifier before it goes.
	for n := c.first; n < min(c.oldEnd+2, len(c.old.Nodes)); n++ {
		if !c.old.definesMember(n) {
			continue
		}
		body := c.old.ancestor(n, syntax.ClassBody)
		if body == syntax.None || body >= c.first || c.old.Child(c.old.Parent(body), "heritage") != syntax.None {
			continue
		}
		if member := c.old.Value(n); c.new.lacksMember(body, member) {
			return harm(removesBinding, "this."+member)
		}
	}
	return nil
}

func (f *File) lacksMember(body int, member string) (isRead bool) {
	for n := body; n < f.Nodes[body].End; n++ {
		if f.Value(n) != member {
			continue
		}
		onThis := f.Kind(n) == syntax.Property && f.Kind(f.First(f.Parent(n))) == syntax.This
		if f.definesMember(n) || onThis && f.isAssigned(f.Parent(n)) && !f.HasTypes() {
			return false
		}
		isRead = isRead || onThis
	}
	return isRead
}
