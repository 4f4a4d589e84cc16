package infer

import (
	"slices"
	"strings"
	"sync"

	"github.com/tanto-repair/tanto/data/internal/infer/standard"
)

var tagNames = sync.OnceValue(func() (names []string) {
	quoted, _ := standard.Lookup("strings.tag").Names()
	for _, name := range quoted {
		names = append(names, strings.Trim(name, `"`))
	}
	return slices.Clip(names)
})

func takesDependencies(hook string) bool {
	return hook == "useEffect" || hook == "useCallback" || hook == "useMemo" || hook == "useLayoutEffect"
}

// missingDependencies lists what a hook's callback uses of its component, and the array after it lacks.
func (f *File) missingDependencies(list int) []string {
	callback := f.previous(list)
	if !takesDependencies(f.calleeName(f.callOf(list))) || !isFunction(f.kind(callback)) {
		return nil
	}
	return remember(&f.dependencies, list, func() (names []string) {
		for n := callback; n < list && len(names) < maxOccurrences; n++ {
			if name := f.unlistedDependency(n, callback, list); name != "" && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		return slices.Clip(names)
	})
}

// unlistedDependency is the name under which a leaf of a callback belongs in the list, or empty if it does not or is there.
func (f *File) unlistedDependency(leaf, callback, list int) string {
	if kind := f.kind(leaf); kind != "identifier" && kind != "shorthand_property_identifier" {
		return ""
	}
	declaration, component := f.tree.Declaration(leaf), f.enclosingFunction(callback)
	if !f.contains(component, declaration) || f.contains(callback, declaration) || f.parent(declaration) == component || f.isStable(declaration) {
		return ""
	}
	for dependency := range f.children(list) {
		for n := leaf; ; n = f.parent(n) {
			if f.sameExpression(n, dependency) {
				return ""
			} else if f.field(n) != "object" {
				break
			}
		}
	}
	if p := f.parent(leaf); f.text(leaf) == "props" && f.kind(p) == "member_expression" {
		return "props." + f.lastName(p)
	}
	return f.text(leaf)
}

// isStable reports whether a component's variable has the same value at each render.
func (f *File) isStable(declaration int) bool {
	owner := f.parent(declaration)
	if f.kind(owner) == "array_pattern" {
		hook := f.calleeName(f.child(f.parent(owner), "value"))
		return declaration > owner+1 && (hook == "useState" || hook == "useReducer" || hook == "useTransition")
	}
	initial := f.child(owner, "value")
	return f.calleeName(initial) == "useRef" || f.text(initial) != "" && f.value(initial).isPrimitive() && !f.tree.NamesVariable(initial)
}

// isUnlistedDependency reports whether a variable is used in a hook's callback, and is not in its list.
func (f *File) isUnlistedDependency(leaf int) bool {
	for callback := f.enclosingFunction(leaf); callback != none; callback = f.enclosingFunction(callback) {
		if list := f.next(callback); f.kind(list) == "array" && takesDependencies(f.calleeName(f.callOf(list))) {
			return f.unlistedDependency(leaf, callback, list) != ""
		}
	}
	return false
}

// lacksKey reports whether an opening tag is the result of a callback of map, and has no key.
func (f *File) lacksKey(tag int) bool {
	element := tag
	if f.kind(tag) == "jsx_opening_element" {
		element = f.parent(tag)
	}
	for p := f.parent(element); f.kind(p) == "parenthesized_expression" || f.kind(p) == "ternary_expression" || f.operator(p) == "&&"; {
		element, p = p, f.parent(p)
	}
	holder := f.kind(f.parent(element))
	if holder != "return_statement" && holder != "arrow_function" || f.calleeName(f.callOf(f.enclosingFunction(element))) != "map" {
		return false
	}
	for attribute := range f.children(tag) {
		if f.kind(attribute) == "jsx_expression" || f.text(f.first(attribute)) == "key" {
			return false
		}
	}
	return true
}

var mutatingMethods = wordSet("push pop shift unshift splice sort reverse add delete set clear")

// mutatesState reports whether an expression is React's state, or a part of it, that is assigned or changed in place.
func (f *File) mutatesState(n int) bool {
	switch p := f.parent(n); {
	case f.isAssigned(n) && f.tree.Declaration(n) != n:
		if f.lastName(n) == "state" && f.text(f.memberName(f.enclosingFunction(n))) == "constructor" {
			return false
		}
		return f.value(n).state || isAccess(f.kind(n)) && f.value(f.first(n)).state
	case f.kind(p) == "member_expression" && f.field(p) == "callee" && f.value(n).class != Unknown:
		return f.value(n).state && mutatingMethods[f.lastName(p)]
	}
	return false
}

// setsStateInRender reports whether a call of a setter runs while its own component renders.
func (f *File) setsStateInRender(call int) bool {
	callee := f.first(call)
	if f.value(callee).class == Setter {
		return f.enclosingFunction(call) == f.enclosingFunction(f.tree.Declaration(callee))
	}
	return f.calleeName(call) == "setState" && f.text(f.memberName(f.enclosingFunction(call))) == "render"
}
