// Package heap finds what each part of a file writes, and which functions each
// call can run.
//
// Storage is named by places: a root and a path of properties, such as
// lamp.watts. Assignments link places, whatever their order, and following the
// links gives a place's aliases. What a function writes outside itself is
// restated at each of its calls in the caller's terms, which keeps the calls of
// one helper apart. Code in other files is judged by method names: see builtins.go.
package heap

import (
	"slices"

	"github.com/tanto-repair/tanto/slicer/internal/flow"
	"github.com/tanto-repair/tanto/slicer/internal/scope"
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// Name is an interned property name.
type Name int32

const (
	// NoName fills a path past its end.
	NoName Name = iota
	// AnyName is an index, or a key that is computed.
	AnyName
	prototype // the property of that name
)

const (
	maxPath   = 6  // deeper properties are merged with the one that holds them
	maxPlaces = 16 // for one expression
)

// Place names a variable, an object, or a property reached from one.
type Place struct {
	// Root is the leaf of a variable, a node that yields an object, or, past
	// the last node, the this that the methods of one object share.
	Root int32
	// Instance is the call that made this copy of the root, which tells apart
	// the objects and closures of one factory. Zero stands for all copies.
	Instance int32
	Len      int32
	Path     [maxPath]Name
}

// viaThis is the Instance of an alias that holds for some receiver, not for all.
const viaThis = -1

// ViaThis reports whether the place was reached from an unknown receiver. Such
// a place is found again, more exactly, from the receiver of each call.
func (p Place) ViaThis() bool { return p.Instance == viaThis }

func rootAt(n int) Place { return Place{Root: int32(n)} }

func (p Place) names() []Name { return p.Path[:p.Len] }

func (p Place) with(names ...Name) Place {
	p.Len += int32(copy(p.Path[p.Len:], names))
	return p
}

// Holder is the place of the object that has p as a property.
func (p Place) Holder() Place {
	p.Len--
	p.Path[p.Len] = NoName
	return p
}

// Prototype is the prototype slot that p's path leads through, if any. No
// expression reads that slot when an instance inherits from it.
func (p Place) Prototype() (Place, bool) {
	at := slices.Index(p.names(), prototype)
	return Place{Root: p.Root}.with(p.Path[:at+1]...), at >= 0 && at+1 < int(p.Len)
}

func extend(places []Place, names ...Name) []Place {
	longer := make([]Place, len(places))
	for i, p := range places {
		longer[i] = p.with(names...)
	}
	return longer
}

// Overlaps reports whether a write to w can change the slot p or, with inside
// set, a property of the value in it. The two have the same root.
func (p Place) Overlaps(w Place, inside bool) bool {
	if w.Len < p.Len || (w.Len > p.Len) != inside || p.Instance > 0 && w.Instance > 0 && p.Instance != w.Instance {
		return false
	}
	for i, name := range p.names() {
		other := w.Path[i]
		if name != other && (name != AnyName && other != AnyName || name == prototype || other == prototype) {
			return false
		}
	}
	return true
}

// Heap is the analysis of one file. It does not change once built.
type Heap struct {
	*flow.Flow
	Variables []*scope.Variable
	AllWrites []*Write

	commonJS
	built          bool
	names          map[string]Name
	spellings      []string // by Name
	places         [][]Place
	links          map[bucket][]link
	linkCount      int
	sharedThises   map[Place]int32 // the this root of each home object
	thisMembers    []int           // for each shared this, a member that uses it
	parameters     map[int32]int   // position of each root that is a parameter
	argumentLists  map[int32]bool  // rest parameters and arguments
	variadic       map[int]bool    // functions that read arguments or have a rest parameter
	defined        map[Name]bool   // properties that are given an object or a function
	accessors      map[Name]bool
	described      map[int]string     // get or set, for the functions in a property's descriptor
	indirect       map[int]invocation // what a call of call, apply or a bound function runs, if that is in another file
	passedMethods  map[int][]invocation
	implicitAt     map[int][]*Site
	baseCalls      map[int]int // where each constructor runs that of its base
	sitesAt        map[int][]*Site
	sitesOf        map[int][]*Site
	writes         map[bucket][]*Write
	effects        map[effectKey]*Effect
	effectsOf      map[int]int
	pendingEffects []*Effect
	written        []bool         // by root
	deferred       map[int32]bool // roots that a stored callback writes
	rebindings     map[int32][]int
	overwrites     map[bucket][]Overwrite
}

// bucket keys links and writes by function, root and first property.
type bucket struct {
	function, root int32
	head           Name
}

// everyName is the head of the bucket that holds all entries with a path.
const everyName Name = -1

func addToIndex[T any](index map[bucket][]T, function int, p Place, entry T) {
	key := bucket{int32(function), p.Root, p.Path[0]}
	index[key] = append(index[key], entry)
	if p.Len > 0 {
		key.head = everyName
		index[key] = append(index[key], entry)
	}
}

// New analyses a file.
func New(f *flow.Flow, variables []*scope.Variable) *Heap {
	h := &Heap{
		Flow: f, Variables: variables,
		names:         map[string]Name{"prototype": prototype},
		places:        make([][]Place, len(f.Nodes)),
		links:         map[bucket][]link{},
		sharedThises:  map[Place]int32{},
		parameters:    map[int32]int{},
		argumentLists: map[int32]bool{},
		variadic:      map[int]bool{},
		defined:       map[Name]bool{},
		accessors:     map[Name]bool{},
		spellings:     []string{prototype: "prototype"},
		described:     map[int]string{},
		indirect:      map[int]invocation{},
		passedMethods: map[int][]invocation{},
		implicitAt:    map[int][]*Site{},
		baseCalls:     map[int]int{},
		sitesAt:       map[int][]*Site{},
		sitesOf:       map[int][]*Site{},
		writes:        map[bucket][]*Write{},
		effects:       map[effectKey]*Effect{},
		effectsOf:     map[int]int{},
		deferred:      map[int32]bool{},
		rebindings:    map[int32][]int{},
		overwrites:    map[bucket][]Overwrite{},
	}
	for n := range f.Nodes {
		h.findPlaces(n)
	}
	stores, patterns := h.findStores()
	advances := h.resolveCalls(patterns)
	h.recordWrites(append(stores, advances...))
	h.built = true
	return h
}

// keyText is the property that a key or an index names, or empty if that is
// only known at run time.
func (h *Heap) keyText(key int) string {
	switch h.Kind(key) {
	case syntax.Property, syntax.PrivateProperty, syntax.Shorthand, syntax.ShorthandPattern:
		return h.Value(key)
	case syntax.ComputedName:
		return h.keyText(h.First(key))
	case syntax.Member:
		if h.GlobalName(h.First(key)) == "Symbol" {
			return "Symbol." + h.Value(h.Last(key))
		}
	case syntax.Identifier:
		return h.constantKey(key)
	case syntax.String:
		// Numeric keys are merged, as a["0"] is a[0].
		if text := h.Value(key); text[1] < '0' || text[1] > '9' {
			return text[1 : len(text)-1]
		}
	}
	return ""
}

// constantValue is the expression that the const named by a leaf holds, or None.
func (h *Heap) constantValue(leaf int) int {
	if h.Variables[leaf] == nil {
		return syntax.None
	}
	declarator := h.Parent(h.Variables[leaf].Leaf())
	if h.Kind(h.Parent(declarator)) != syntax.Const {
		return syntax.None
	}
	return h.Unwrap(h.Last(declarator))
}

// constantKey is the property that a const holding a string or a symbol names.
func (h *Heap) constantKey(leaf int) string {
	value := h.constantValue(leaf)
	if h.Kind(value) == syntax.String {
		return h.keyText(value)
	}
	if callee := h.First(value); h.Kind(value) == syntax.Call && (h.GlobalName(callee) == "Symbol" || h.GlobalName(h.First(callee)) == "Symbol") {
		return "Symbol " + h.Value(leaf)
	}
	return ""
}

// keyName is the name of a key, interned if the heap is still being built.
func (h *Heap) keyName(key int) Name {
	return h.nameOf(h.keyText(key))
}

func (h *Heap) nameOf(text string) Name {
	if _, known := h.names[text]; !known {
		if text == "" || h.built {
			return AnyName
		}
		h.names[text] = Name(len(h.spellings))
		h.spellings = append(h.spellings, text)
	}
	return h.names[text]
}

// Places lists the places that hold the value of expression n, without their aliases.
func (h *Heap) Places(n int) []Place {
	if n == syntax.None {
		return nil
	}
	return h.places[n]
}

var noPlaces = []Place{}

func (h *Heap) findPlaces(n int) []Place {
	if n == syntax.None {
		return nil
	}
	if h.places[n] == nil {
		places := h.placesOf(n)
		h.places[n] = noPlaces
		if len(places) > 0 {
			h.places[n] = places[:min(len(places), maxPlaces)]
		}
	}
	return h.places[n]
}

func (h *Heap) placesOf(n int) []Place {
	either := func(a, b string) []Place {
		return slices.Concat(h.findPlaces(h.Child(n, a)), h.findPlaces(h.Child(n, b)))
	}
	switch h.Kind(n) {
	case syntax.Identifier, syntax.Shorthand, syntax.ShorthandPattern:
		if variable := h.Variables[n]; variable != nil && variable.Name != "undefined" {
			return []Place{rootAt(variable.Leaf())}
		}
	case syntax.This:
		return h.thisAt(n)
	case syntax.Super:
		return h.superAt(n)
	case syntax.Member, syntax.Subscript:
		return extend(h.findPlaces(h.First(n)), h.keyName(h.Last(n)))
	case syntax.Parenthesized, syntax.Await, syntax.Sequence:
		return h.findPlaces(h.Last(n))
	case syntax.As, syntax.Satisfies, syntax.NonNull, syntax.Assertion, syntax.Instantiation:
		return h.findPlaces(h.Operand(n))
	case syntax.Ternary:
		return either("consequence", "alternative")
	case syntax.Binary, syntax.Assignment:
		if operator := h.Operator(n); flow.IsLogical(operator) {
			return either("left", "right")
		} else if operator == "=" {
			return h.findPlaces(h.Child(n, "right"))
		}
	case syntax.Function, syntax.FunctionDeclaration, syntax.Method:
		h.thisOf(n)
		return []Place{rootAt(n)}
	case syntax.Object, syntax.Array, syntax.Arrow, syntax.Class, syntax.ClassDeclaration, syntax.Call, syntax.New:
		return []Place{rootAt(n)}
	}
	return nil
}

// IsThis reports whether the root of p is a receiver.
func (h *Heap) IsThis(p Place) bool { return int(p.Root) >= len(h.Nodes) }

// Variable is the variable at the root of p, or nil.
func (h *Heap) Variable(p Place) *scope.Variable {
	if h.IsThis(p) {
		return nil
	}
	return h.Variables[p.Root]
}

// Owner is the function of which each call has its own copy of p's root.
func (h *Heap) Owner(p Place) int {
	if h.IsThis(p) {
		return h.Function(h.thisMembers[int(p.Root)-len(h.Nodes)])
	}
	if variable := h.Variables[p.Root]; variable != nil {
		return h.Function(variable.Scope)
	}
	return h.Function(int(p.Root))
}

// IsParameter reports whether the root of p is a parameter of its owner.
func (h *Heap) IsParameter(p Place) bool {
	_, is := h.parameters[p.Root]
	return is
}

// Crosses reports whether p means something to the callers of a function.
func (h *Heap) Crosses(p Place, function int) bool {
	return function != 0 && !p.ViaThis() && (h.IsThis(p) || h.Owner(p) != function || h.IsParameter(p))
}
