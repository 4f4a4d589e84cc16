package infer

import "github.com/tanto-repair/tanto/data/internal/infer/standard"

// Type is a rough class of values. Stored weights depend on the numbers, which are under MaxTypes.
type Type uint8

// The types. Add new ones at the end.
const (
	Unknown Type = iota // the type of most nodes
	String
	Number
	Boolean
	Array
	Map
	Set
	Promise
	Function
	AsyncFunction // or any function that returns a promise
	Class
	Object // a literal, or a value of an interface
	Instance
	RegExp
	Date
	Element // or the document or window
	Event
	Nullish
	Void // the result of a function that returns nothing
	Module
	Setter // of React's state
	Error
	JSX
	Ref // of React
	Enum
	Iterable  // an iterator or a list of the DOM; as an expected type, anything that can be iterated over
	Builtin   // any other standard object
	Condition // only expected: any value, for its truth
	typeCount
)

// MaxTypes bounds the numbers of types.
const MaxTypes = 32

// value is all that is known of an expression's values. It is never modified once it is shared.
type value struct {
	class    Type
	nullable bool
	open     bool // it may have more members than its shape lists, or its class is a guess
	loose    bool // as an expectation: other types may be right too
	state    bool // it is React's state, or a part of that

	// node describes the value: an object literal, class, interface, object type, enum, function or signature,
	// a union of strings, or the specifier of a module. It is 0 if nothing does.
	node     int
	standard *standard.Type
	method   *standard.Member
	// element is that of an array or set, a map's value, a promise's result, or the receiver of a standard method or callback.
	element  *value
	callback string // the standard type of an expected callback, such as fn<T;number>
}

var unknown = &value{}

// plain holds a value of each class of which nothing else is known.
var plain = func() (values [typeCount]*value) {
	for class := range values {
		values[class] = &value{class: Type(class)}
	}
	values[Unknown] = unknown
	return values
}()

// with returns a changed copy.
func (v *value) with(change func(*value)) *value {
	changed := *v
	change(&changed)
	return &changed
}

func (v *value) orNull() *value {
	if v.nullable {
		return v
	}
	return v.with(func(v *value) { v.nullable = true })
}

func (v *value) notNull() *value {
	if !v.nullable {
		return v
	}
	return v.with(func(v *value) { v.nullable = false })
}

// opened allows an object of the file's own more members.
func (v *value) opened() *value {
	if v.open || v.class != Object && v.class != Instance {
		return v
	}
	return v.with(func(v *value) { v.open = true })
}

func (v *value) loosened() *value {
	if v.loose || v.class == Unknown {
		return v
	}
	return v.with(func(v *value) { v.loose = true })
}

func (v *value) elementOrUnknown() *value {
	if v.element == nil {
		return unknown
	}
	return v.element
}

// item is what iterating over the value gives.
func (v *value) item() *value {
	switch v.class {
	case Array, Set, Iterable:
		return v.elementOrUnknown()
	case String:
		return plain[String]
	}
	return unknown
}

func (v *value) awaited() *value {
	if v.class == Promise {
		return v.elementOrUnknown()
	}
	return v
}

func containerOf(class Type, element *value) *value {
	if element == unknown {
		return plain[class]
	}
	return &value{class: class, element: element}
}

func (v *value) isFunction() bool {
	return v.class == Function || v.class == AsyncFunction || v.class == Setter
}

func (v *value) isPrimitive() bool {
	return v.class == String || v.class == Number || v.class == Boolean
}

// either describes a value that is one of two.
func either(a, b *value) *value {
	switch {
	case a == b:
		return a
	case a.class == Nullish && b.class == Nullish:
		return a
	case a.class == Nullish:
		return b.orNull()
	case b.class == Nullish:
		return a.orNull()
	}
	joined := value{nullable: a.nullable || b.nullable}
	if a.class == b.class && a.standard == b.standard {
		joined.class, joined.standard, joined.open = a.class, a.standard, a.open || b.open
		if a.node == b.node {
			joined.node = a.node
		}
		if a.element != nil && b.element != nil {
			joined.element = either(a.element, b.element)
		}
	}
	switch joined {
	case *a:
		return a
	case *unknown:
		return unknown
	}
	result := joined
	return &result
}

// conflicts reports whether a value surely is not of a wanted type.
func (v *value) conflicts(wanted *value) bool {
	have, want := v.class, wanted.class
	switch {
	case have == want || have == Unknown || have == Nullish || have == Void || have == Module || have == Enum:
		return false
	case wanted.isFunction():
		return !v.isFunction() && have != Class && have != Object && have != Builtin
	case wanted.isPrimitive():
		return true
	case want == Iterable:
		return have == Number || have == Boolean || have == Promise || v.isFunction()
	case want == Array || want == Map || want == Set || want == Promise || want == Date || want == RegExp:
		return have != Object && have != Instance && have != Builtin
	case want == Object || want == Instance || want == Element:
		return (v.isPrimitive() || have == Array && want == Object) && (wanted.node != 0 || want == Element) || have == Promise
	}
	return false
}
