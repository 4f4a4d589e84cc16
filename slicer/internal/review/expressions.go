package review

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tanto-repair/tanto/slicer/internal/regex"
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// checkNode finds the defects of a node that names no variable.
func (f *File) checkNode(n int) {
	switch f.Nodes[n].Kind {
	case syntax.Member, syntax.Subscript:
		f.checkMember(n)
	case syntax.Call, syntax.New:
		f.checkCall(n)
	case syntax.Assignment, syntax.Binary:
		f.checkOperands(n)
	case syntax.Update:
		f.checkUpdate(n)
	case syntax.Declarator:
		if kind := f.Kind(f.First(n)); kind == syntax.ObjectPattern || kind == syntax.ArrayPattern {
			f.checkNotNullish(f.Child(n, "value"))
		}
	case syntax.ForOf:
		f.checkIterable(f.Child(n, "right"))
	case syntax.ForIn:
		if right := f.Child(n, "right"); f.Kind(right) == syntax.Number || f.Kind(right) == syntax.Boolean || f.isNullish(right) {
			f.checkIterable(right)
		}
	case syntax.For, syntax.While:
		f.checkLoop(n)
	case syntax.Regex:
		literal := f.Value(n)
		if end := strings.LastIndexByte(literal, '/'); end > 0 {
			f.checkRegex(n, literal[1:end], literal[end+1:])
		}
	case syntax.Object, syntax.ClassBody, syntax.JSXOpening, syntax.JSXSelfClosing, syntax.InterfaceBody, syntax.ObjectType, syntax.EnumBody:
		f.checkKeys(n)
	case syntax.Method:
		f.checkConstructor(n)
	case syntax.ExpressionStatement, syntax.Debugger, syntax.Break, syntax.Continue, syntax.Return, syntax.Throw:
		f.checkStatement(n)
	}
}

func isLiteral(kind string) bool {
	return kind == syntax.String || kind == syntax.Template || kind == syntax.Number || kind == syntax.Boolean || kind == syntax.Null
}

// definition is the expression at n, or for a variable that keeps its first value, that value.
func (f *File) definition(n int) int {
	if n = f.Unwrap(n); n == syntax.None || f.variables[n] == nil {
		return n
	}
	v := f.variables[n]
	value := f.initialiser(v)
	if value == syntax.None {
		return n
	}
	// Other files can change what a script declares at its top level.
	if f.keyword(v.Declarations[0]) != syntax.Const && (v.Scope == 0 || len(v.Uses) > mostUsesFollowed || slices.ContainsFunc(v.Uses, f.isAssigned)) {
		return n
	}
	return value
}

// mostUsesFollowed keeps the search linear, since each use of a variable looks at the others.
const mostUsesFollowed = 100

// globalName is the name of the undeclared variable at n, or empty.
func (f *File) globalName(n int) string {
	if n != syntax.None && f.variables[n] != nil && f.variables[n].Global() {
		return f.Value(n)
	}
	return ""
}

func (f *File) isNullish(n int) bool {
	return f.Kind(n) == syntax.Null || f.globalName(n) == "undefined" || f.Kind(n) == syntax.Unary && f.Operator(n) == "void"
}

func (f *File) checkNotNullish(n int) {
	if value := f.definition(n); f.isNullish(value) {
		f.report("reads a property of null or undefined", f.text(n), n, value)
	}
}

func (f *File) checkIterable(n int) {
	value := f.definition(n)
	if kind := f.Kind(value); f.isNullish(value) || kind == syntax.Number || kind == syntax.Boolean || kind == syntax.Object && f.First(value) == syntax.None {
		f.report("iterates over what is not iterable", f.Kind(value), n, value)
	}
}

var numberMembers = words("toString toFixed toPrecision toExponential toLocaleString valueOf constructor should")

func (f *File) checkMember(n int) {
	object := f.First(n)
	f.checkNotNullish(object)
	// A variable that holds a number may still be asked for a member, by code that accepts several types.
	value := f.Unwrap(object)
	property := f.Value(f.Child(n, "property"))
	switch kind := f.Kind(value); {
	case (kind == syntax.Number || kind == syntax.Boolean || f.globalName(value) == "NaN") && !numberMembers[property],
		kind == syntax.Object && f.First(value) == syntax.None && !objectMembers[property],
		kind == syntax.Array && f.First(value) == syntax.None && !arrayMembers[property],
		kind == syntax.String && property != "" && !stringMembers[property]:
		f.report("reads a property that a literal lacks", kind+"."+property, n, n)
	}
}

var (
	objectMembers = words("toString valueOf constructor hasOwnProperty isPrototypeOf propertyIsEnumerable __proto__")
	arrayMembers  = words(`at concat constructor entries every fill filter find findIndex flat flatMap forEach includes indexOf join keys
		lastIndexOf length map pop push reduce reduceRight reverse shift slice some sort splice toString unshift values`)
	stringMembers = words(`at charAt charCodeAt codePointAt concat constructor endsWith includes indexOf lastIndexOf length localeCompare
		match matchAll normalize padEnd padStart repeat replace replaceAll search slice split startsWith substr substring
		toLocaleLowerCase toLocaleUpperCase toLowerCase toString toUpperCase trim trimEnd trimStart valueOf`)

	needNew = words(`Map Set WeakMap WeakSet WeakRef Promise Proxy ArrayBuffer DataView URL URLSearchParams XMLHttpRequest FormData
		AbortController Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array Float32Array Float64Array`)
	refuseNew = words(`Symbol BigInt parseInt parseFloat isNaN isFinite eval encodeURI encodeURIComponent decodeURI decodeURIComponent`)
	// These cannot be called, and their methods are no constructors.
	namespaces = words("Math JSON Reflect console")
)

func (f *File) checkCall(n int) {
	callee := f.Child(n, "callee")
	if callee == syntax.None {
		return
	}
	value, constructs := f.definition(callee), f.Kind(n) == syntax.New
	kind, global := f.Kind(value), f.globalName(value)
	if v := f.variables[value]; v != nil && len(v.Declarations) > 0 && f.keyword(v.Declarations[0]) == syntax.ClassDeclaration {
		kind = syntax.Class
	}
	switch {
	case isLiteral(kind), kind == syntax.Object, kind == syntax.Array, kind == syntax.Regex, f.isNullish(value), namespaces[global], global == "NaN":
		f.report("calls what is not a function", kind+global, callee, value)
	case !constructs && (kind == syntax.Class || needNew[global]):
		f.report("calls a class without new", f.text(callee), n, n)
	case constructs && (kind == syntax.Arrow || refuseNew[global] || kind == syntax.Member && namespaces[f.globalName(f.First(value))]):
		f.report("uses new on what is not a constructor", kind+global, n, n)
	case global == "RegExp":
		f.checkRegExpCall(n)
	}
}

func (f *File) checkRegExpCall(call int) {
	var texts []string
	for argument := range f.Children(f.Child(call, "arguments")) {
		text, err := strconv.Unquote(f.Value(argument))
		if f.Kind(argument) != syntax.String || err != nil {
			return
		}
		texts = append(texts, text)
	}
	texts = append(texts, "", "")
	f.checkRegex(call, texts[0], texts[1])
}

func (f *File) checkRegex(n int, pattern, flags string) {
	if regex.Check(pattern, flags) != nil {
		f.report("leaves an invalid regular expression", "/"+pattern+"/"+flags, n, n)
	}
}

// The same operand on both sides of these is a mistake. `x !== x` tests for NaN, and `x * x` squares.
var pointlessOnItself = words("= == === < <= > >= && || ?? - / % in instanceof")

func (f *File) checkOperands(n int) {
	left, right, operator := f.First(n), f.Last(n), f.Operator(n)
	if pointlessOnItself[operator] && f.sameReference(left, right) && (operator != "=" || f.Kind(left) == syntax.Identifier) {
		f.report("has the same operand on both sides", f.text(left), n, n)
	}
	if (operator == "in" || operator == "instanceof") && (isLiteral(f.Kind(right)) || f.isNullish(right)) {
		f.report("has a primitive after in or instanceof", f.text(right), n, n)
	}
}

// checkUpdate finds `[]++`, which the check of syntax takes for a pattern.
func (f *File) checkUpdate(n int) {
	for operand := range f.Children(n) {
		if kind := f.Kind(f.Unwrap(operand)); kind == syntax.Array || kind == syntax.Object {
			f.report("updates what is not a variable", kind, n, n)
		}
	}
}

// sameReference reports whether two expressions are the same name, or the same chain of members.
func (f *File) sameReference(a, b int) bool {
	size := f.Nodes[a].End - a
	if a == b || size != f.Nodes[b].End-b {
		return false
	}
	for i := range size {
		x, y := &f.Nodes[a+i], &f.Nodes[b+i]
		if x.Kind != y.Kind || x.Value != y.Value || !referenceKinds[x.Kind] {
			return false
		}
	}
	return true
}

var referenceKinds = map[string]bool{
	syntax.Identifier: true, syntax.This: true, syntax.Member: true, syntax.Subscript: true, syntax.Property: true, syntax.PrivateProperty: true,
}
