// Package scope links each name in a tree to its variable.
//
// The first pass declares and the second resolves, so hoisting needs no special
// care. Private class names count as variables of their class, and types as
// variables with names of their own. Names that eval
// or with would bring into scope are not seen.
package scope

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// Variable is one binding, or all the uses of one undeclared name.
type Variable struct {
	Name         string
	Scope        int   // the node whose scope holds it; the root for a global
	Declarations []int // declaring leaves in source order; none for a global or arguments
	Uses         []int // all other leaves that name it
}

// Leaf is the node that stands for the variable: its first declaration, or else its first use.
func (v *Variable) Leaf() int {
	if len(v.Declarations) > 0 {
		return v.Declarations[0]
	}
	return v.Uses[0]
}

// Global reports whether the file does not declare the variable.
func (v *Variable) Global() bool { return v.Scope == 0 && len(v.Declarations) == 0 }

type scope struct {
	node    int
	parent  *scope
	names   map[string]*Variable
	exports map[string]*Variable // of the namespace whose body this is
	hoists  bool                 // var declarations stop here
	strict  bool
}

type mention struct {
	leaf  int
	scope *scope
}

type resolver struct {
	*syntax.Tree
	renamed        int // a leaf that is taken to have newName, or None
	newName        string
	variables      []*Variable
	uses           []mention
	blockFunctions []mention
	exports        map[*Variable]map[string]*Variable // by namespace
}

// Resolve returns the variable that each node names, or nil, indexed by node.
func Resolve(tree *syntax.Tree) []*Variable { return ResolveRenamed(tree, syntax.None, "") }

// ResolveRenamed is Resolve for the tree in which one leaf has another name.
func ResolveRenamed(tree *syntax.Tree, leaf int, name string) []*Variable {
	r := resolver{Tree: tree, renamed: leaf, newName: name, variables: make([]*Variable, len(tree.Nodes)), exports: map[*Variable]map[string]*Variable{}}
	r.uses = make([]mention, 0, len(tree.Nodes)/4)
	file := &scope{hoists: true, strict: r.asksStrict(0) || r.isModule()}
	r.visitProgram(file)
	for _, function := range r.blockFunctions {
		r.hoistFromBlock(function)
	}
	for _, use := range r.uses {
		if variable := r.resolve(use); variable != nil {
			variable.Uses = append(variable.Uses, use.leaf)
			r.variables[use.leaf] = variable
		}
	}
	return r.variables
}

// Value hides the tree's, to give the renamed leaf its new name.
func (r *resolver) Value(n int) string {
	if n == r.renamed {
		return r.newName
	}
	return r.Tree.Value(n)
}

// visitProgram gives each module script of an HTML page a scope of its own, within that of the other scripts.
func (r *resolver) visitProgram(file *scope) {
	if r.Page == nil {
		r.visitChildren(0, file)
		return
	}
	statement := 1
	for _, script := range r.Page.Scripts {
		s := file
		if script.Module {
			s = &scope{parent: file, hoists: true, strict: true}
		}
		for ; statement < len(r.Nodes) && r.Nodes[statement].Start <= script.Stop; statement = r.Nodes[statement].End {
			r.visit(statement, s)
		}
	}
}

func (s *scope) nested(node int) *scope { return &scope{node: node, parent: s, strict: s.strict} }

func (s *scope) variable(name string) *Variable { return s.variableAt(name, name) }

func (s *scope) variableAt(key, name string) *Variable {
	if s.names == nil {
		s.names = map[string]*Variable{}
	}
	if s.names[key] == nil {
		s.names[key] = &Variable{Name: name, Scope: s.node}
	}
	return s.names[key]
}

func (r *resolver) lookUp(key, name string, s *scope) *Variable {
	for ; s.parent != nil; s = s.parent {
		if variable := cmp.Or(s.names[key], s.exports[key]); variable != nil {
			return variable
		}
		if name == "arguments" && r.Kind(s.node) == syntax.Parameters && r.Kind(r.Parent(s.node)) != syntax.Arrow {
			break
		}
	}
	return s.variableAt(key, name)
}

func (r *resolver) isModule() bool {
	for c := range r.Children(0) {
		if r.Kind(c) == syntax.Import || r.Kind(c) == syntax.Export {
			return true
		}
	}
	return false
}

func (r *resolver) asksStrict(body int) bool {
	for directive := range r.Directives(body) {
		if r.Value(r.First(directive)) == `"use strict"` {
			return true
		}
	}
	return false
}

func (r *resolver) declareLeaf(leaf int, s *scope) { r.bind(leaf, s.variable(r.Value(leaf))) }

func (r *resolver) bind(leaf int, variable *Variable) {
	variable.Declarations = append(variable.Declarations, leaf)
	r.variables[leaf] = variable
}

func (r *resolver) declare(pattern int, s *scope) {
	for target := range r.Targets(pattern) {
		if r.Value(target) != "" {
			r.declareLeaf(target, s)
		}
	}
}

// hoisting is the scope in which a var of that name, written in s, lives.
func (r *resolver) hoisting(name string, s *scope) *scope {
	for !s.hoists {
		s = s.parent
	}
	if s.parent != nil && r.Kind(s.parent.node) == syntax.Parameters && s.parent.names[name] != nil {
		return s.parent // a var that repeats a parameter starts with its value
	}
	return s
}

// hoistFromBlock applies the sloppy-mode rule that a function declared in a
// block is also a var, unless a let, const, class or parameter has its name.
func (r *resolver) hoistFromBlock(function mention) {
	name := r.Value(function.leaf)
	home := r.hoisting(name, function.scope)
	inner := function.scope.names[name]
	if inner == nil || r.Kind(home.node) == syntax.Parameters {
		return
	}
	for s := function.scope.parent; s != home.parent; s = s.parent {
		if other := s.names[name]; other != nil && (s != home || !r.isVarLike(other.Leaf())) {
			return
		}
	}
	delete(function.scope.names, name)
	outer := home.variable(name)
	for _, leaf := range inner.Declarations {
		at, _ := slices.BinarySearch(outer.Declarations, leaf)
		outer.Declarations = slices.Insert(outer.Declarations, at, leaf)
		r.variables[leaf] = outer
	}
}

func (r *resolver) isVarLike(leaf int) bool {
	owner := r.Parent(leaf)
	return r.Kind(owner) == syntax.FunctionDeclaration || r.Kind(r.Parent(owner)) == syntax.Var
}

func (r *resolver) visitChildren(n int, s *scope) {
	for c := range r.Children(n) {
		r.visit(c, s)
	}
}

func (r *resolver) visit(n int, s *scope) {
	switch r.Kind(n) {
	case syntax.Identifier, syntax.Shorthand, syntax.ShorthandPattern, syntax.PrivateProperty:
		if r.variables[n] == nil && r.namesVariable(n) {
			r.uses = append(r.uses, mention{n, s})
		}
	case syntax.FunctionDeclaration, syntax.Function, syntax.Arrow, syntax.Method:
		r.visitFunction(n, s)
		return
	case syntax.ClassDeclaration, syntax.Class:
		s = r.enterClass(n, s)
	case syntax.Block, syntax.SwitchBody, syntax.For, syntax.ForIn, syntax.ForOf:
		s = s.nested(n)
		s.hoists = r.Kind(r.Parent(n)) == syntax.StaticBlock
	case syntax.Catch:
		s = s.nested(n)
		r.declare(r.Child(n, "parameter"), s)
	case syntax.Declarator:
		if r.Kind(r.Parent(n)) != syntax.Var {
			r.declare(r.First(n), s)
			break
		}
		for target := range r.Targets(r.First(n)) {
			r.declare(target, r.hoisting(r.Value(target), s))
		}
	case syntax.ImportClause, syntax.NamespaceImport:
		r.declareBoth(r.First(n), s)
	case syntax.ImportSpecifier:
		r.declareBoth(r.Last(n), s)
	case syntax.Namespace, syntax.Module:
		r.visitNamespace(n, s)
		return
	default:
		if syntax.IsSignature(r.Kind(n)) {
			r.visitFunction(n, s)
			return
		}
		s = r.enterTypeScript(n, s)
	}
	r.visitChildren(n, s)
}

// namesVariable rules out the identifiers that name exports and HTML tags.
func (r *resolver) namesVariable(leaf int) bool {
	node := &r.Nodes[leaf]
	switch r.Kind(node.Parent) {
	case syntax.ImportSpecifier, syntax.NamespaceExport, syntax.JSXNamespace:
		return false
	case syntax.TypedParameter: // the label of a tuple's element
		return false
	case syntax.ExportSpecifier:
		statement := r.Parent(r.Parent(node.Parent))
		return node.Field == "name" && r.Kind(r.Last(statement)) == syntax.ExportClause
	case syntax.JSXOpening, syntax.JSXClosing, syntax.JSXSelfClosing:
		tag := r.Value(leaf)
		return (tag[0] < 'a' || tag[0] > 'z') && !strings.Contains(tag, "-")
	}
	return true
}

// visitFunction gives parameters a scope apart from the body's, so that a
// default value cannot see the body's declarations.
func (r *resolver) visitFunction(n int, s *scope) {
	name, parameters, body := r.Child(n, "name"), r.Child(n, "parameters"), r.Child(n, "body")
	switch {
	case name == syntax.None:
	case r.Kind(n) == syntax.Function:
		s = s.nested(n)
		r.declare(name, s)
	case r.Kind(n) == syntax.FunctionSignature:
		r.declare(name, s)
	case r.Kind(n) == syntax.FunctionDeclaration && s.hoists:
		r.declare(name, r.hoisting(r.Value(name), s))
	case r.Kind(n) == syntax.FunctionDeclaration:
		r.declare(name, s)
		if !s.strict {
			r.blockFunctions = append(r.blockFunctions, mention{name, s})
		}
	}
	head := s.nested(max(parameters, n))
	head.strict = s.strict || r.asksStrict(body)
	r.declare(parameters, head)
	for c := range r.Children(n) {
		switch field := r.Nodes[c].Field; {
		case field == "name" || field == "decorator":
			r.visit(c, s)
		case c == body && r.Kind(c) == syntax.Block:
			inside := head.nested(c)
			inside.hoists = true
			r.visitChildren(c, inside)
		default:
			r.visit(c, head)
		}
	}
}

func (r *resolver) enterClass(n int, outer *scope) *scope {
	inner := outer.nested(n)
	inner.strict = true
	if r.Kind(n) == syntax.ClassDeclaration {
		r.declareBoth(r.Child(n, "name"), outer)
	} else {
		r.declareBoth(r.Child(n, "name"), inner)
	}
	for member := range r.Children(r.Child(n, "body")) {
		for c := range r.Children(member) {
			if r.Kind(c) == syntax.PrivateProperty {
				r.declareLeaf(c, inner)
			}
		}
	}
	return inner
}
