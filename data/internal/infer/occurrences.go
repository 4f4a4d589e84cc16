package infer

import "slices"

// roles is a set of ways of using an expression.
type roles uint16

const (
	called      roles = 1 << iota
	constructed       // with new
	awaited           // its call is awaited, or has .then
	unawaited         // its call's result is used as it is
	passed            // its value is used, and not called or tested
	optional          // ?. follows it
	tested            // for null, or for its truth
	assigned
	calledBare // without arguments, for its result
	computed   // tells an empty set from one that is not yet known
)

// maxOccurrences bounds the occurrences that are looked at on each side of a node.
const maxOccurrences = 24

// properties lists the accesses, such as a.b, that have a property name, in the order of their ends.
func (f *File) properties(name string) []int {
	if f.accesses == nil {
		f.accesses = make(map[string][]int, len(f.nodes)/32)
		for n := range f.nodes {
			if node := &f.nodes[n]; node.Field == "property" && f.nodes[node.Parent].Kind == "member_expression" {
				f.accesses[node.Value] = append(f.accesses[node.Value], node.Parent)
			}
		}
	}
	return f.accesses[name]
}

// around cuts a list of nodes, ordered by their ends, down to those near a node.
func (f *File) around(list []int, n int) []int {
	at, _ := slices.BinarySearchFunc(list, f.nodes[n].End, func(other, end int) int { return f.nodes[other].End - end })
	return list[max(0, at-maxOccurrences):min(len(list), at+maxOccurrences)]
}

// repeats lists, in order, the nearest nodes that are the same expression as a variable, a member, an index or a call.
// The node itself is among them, unless it is a declaration.
func (f *File) repeats(n int) []int {
	switch f.kind(n) {
	case "identifier", "shorthand_property_identifier":
		return f.around(f.tree.Uses(n), n)
	case "member_expression":
		return remember(&f.repeated, n, func() (found []int) {
			for _, other := range f.around(f.properties(f.lastName(n)), n) {
				if f.sameExpression(n, other) {
					found = append(found, other)
				}
			}
			return found
		})
	case "subscript_expression", "call_expression":
		return remember(&f.repeated, n, func() (found []int) {
			for _, object := range f.repeats(f.first(n)) {
				if other := f.parent(object); object == other+1 && f.sameExpression(n, other) {
					found = append(found, other)
				}
			}
			return found
		})
	}
	return nil
}

// sameExpression is like same, but ignores ?. and !, and tells variables of one name apart.
func (f *File) sameExpression(a, b int) bool {
	for range maxOccurrences {
		for f.kind(a) == "non_null_expression" {
			a = f.first(a)
		}
		for f.kind(b) == "non_null_expression" {
			b = f.first(b)
		}
		kind := f.kind(a)
		if !isAccess(kind) && kind != "call_expression" {
			return f.same(a, b) && f.tree.Declaration(a) == f.tree.Declaration(b)
		}
		if f.kind(b) != kind || !f.same(f.last(a), f.last(b)) {
			return false
		}
		a, b = f.first(a), f.first(b)
	}
	return false
}

func (f *File) rolesOf(n int) (r roles) {
	if f.isOptional(n) {
		r = optional
	}
	switch p := f.parent(n); {
	case f.field(n) == "callee" && f.kind(p) == "new_expression":
		return constructed
	case f.field(n) == "callee":
		if f.first(f.arguments(p)) == none && !f.isDiscarded(p) {
			r |= calledBare
		}
		return r | called | f.rolesOfResult(p)
	case f.isAssigned(n):
		return assigned
	case f.isCondition(n), f.field(n) == "left" && (f.operator(p) == "||" || f.operator(p) == "??"),
		isEquality(f.operator(p)) && f.isNullish(f.otherOperand(n)), f.operator(p) == "typeof":
		return tested
	case f.kind(p) == "member_expression" && isFunctionMethod(f.lastName(p)), f.kind(p) == "export_specifier", f.kind(p) == "export_statement":
		return r
	}
	return r | passed
}

func isFunctionMethod(name string) bool { return name == "bind" || name == "call" || name == "apply" }

func (f *File) rolesOfResult(call int) roles {
	switch p := f.parent(f.outer(call)); f.kind(p) {
	case "await_expression":
		return awaited
	case "member_expression":
		if distinctiveMembers[f.lastName(p)] == Promise {
			return awaited
		}
	case "return_statement", "arrow_function", "array", "yield_expression": // these may pass a promise on
		return 0
	}
	return unawaited
}

// usage is how the other occurrences of an expression are used.
type usage struct {
	count     int
	some, all roles
}

func (f *File) usageAmong(list []int, n int) usage {
	u := usage{all: ^roles(0)}
	for _, other := range list {
		if other == n {
			continue
		}
		if f.roles == nil {
			f.roles = make([]roles, len(f.nodes))
		}
		if f.roles[other] == 0 {
			f.roles[other] = computed | f.rolesOf(other)
		}
		r := f.roles[other]
		u.count, u.some, u.all = u.count+1, u.some|r, u.all&r
	}
	u.all &= u.some
	return u
}

// usage is that of the same expression elsewhere.
func (f *File) usage(n int) usage { return f.usageAmong(f.repeats(n), n) }

// usageOfName is that of the same property of any object.
func (f *File) usageOfName(member int) usage {
	return f.usageAmong(f.around(f.properties(f.lastName(member)), member), member)
}
