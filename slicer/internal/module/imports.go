// Package module reads what a file takes from other files, and what it offers them.
package module

import (
	"strings"

	"github.com/tanto-repair/tanto/slicer/internal/scope"
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// Whole is the name under which all of a module is wanted.
const Whole = "*"

// Module is a parsed file.
type Module struct {
	*syntax.Tree
	Variables []*scope.Variable
}

// Request is for some exports of another file.
type Request struct {
	Specifier string
	Names     []string
	// Forwards says that the other file's exports are this one's, so that what is wanted here is wanted there.
	Forwards bool
}

// Requests lists what the kept nodes take from relative paths.
func (m Module) Requests(kept []bool) (requests []Request) {
	for n, keep := range kept {
		if !keep || m.Kind(n) != syntax.String {
			continue
		}
		request := Request{Specifier: m.text(n)}
		if first, _, _ := strings.Cut(request.Specifier, "/"); first != "." && first != ".." {
			continue
		}
		switch parent := m.Parent(n); m.Kind(parent) {
		case syntax.Import, syntax.Export:
			request.Names, request.Forwards = m.clauseNames(parent, kept), m.isStar(parent)
		case syntax.ImportRequire:
			request.Names = m.usedNames(m.First(parent), kept)
		case syntax.Arguments:
			if call := m.Parent(parent); m.isLoad(call) {
				request.Names, request.Forwards = m.loadedNames(call, kept)
			}
		}
		if len(request.Names) > 0 || request.Forwards {
			requests = append(requests, request)
		}
	}
	return requests
}

// text is a name, or the content of a string.
func (m Module) text(n int) string { return strings.Trim(m.Value(n), `"`) }

func (m Module) source(n int) string { return string(m.Source[m.Nodes[n].Start:m.Nodes[n].Stop]) }

func (m Module) isLoad(call int) bool {
	callee := m.First(call)
	return m.Kind(call) == syntax.Call && m.First(callee) == syntax.None && (m.source(callee) == "require" || m.source(callee) == "import")
}

// isStar recognises export * from.
func (m Module) isStar(statement int) bool {
	if m.Kind(statement) != syntax.Export || m.Child(statement, "source") == syntax.None {
		return false
	}
	for c := range m.Children(statement) {
		if m.Kind(c) == syntax.ExportClause || m.Kind(c) == syntax.NamespaceExport {
			return false
		}
	}
	return true
}

func (m Module) clauseNames(statement int, kept []bool) (names []string) {
	for n := statement; n < m.Nodes[statement].End; n++ {
		switch kind := m.Kind(n); {
		case !kept[n]:
		case kind == syntax.ImportSpecifier || kind == syntax.ExportSpecifier:
			names = append(names, m.text(m.Child(n, "name")))
		case kind == syntax.NamespaceImport:
			names = append(names, m.usedNames(m.Last(n), kept)...)
		case kind == syntax.NamespaceExport:
			names = append(names, Whole)
		case kind == syntax.Identifier && m.Kind(m.Parent(n)) == syntax.ImportClause:
			names = append(names, "default")
		}
	}
	return names
}

// loadedNames lists what is taken from the value of require() or import().
func (m Module) loadedNames(call int, kept []bool) (names []string, forwards bool) {
	value := m.Wrapped(call)
	if m.Kind(m.Parent(value)) == syntax.Await {
		value = m.Wrapped(m.Parent(value))
	} else if m.source(m.First(call)) == "import" {
		return []string{Whole}, false
	}
	holder := m.Parent(value)
	if m.Kind(holder) == syntax.Spread {
		holder = m.Parent(m.Parent(holder))
	}
	switch m.Kind(holder) {
	case syntax.ExpressionStatement:
		return nil, false
	case syntax.Assignment:
		if m.source(m.First(holder)) == "module.exports" {
			return nil, true
		}
	case syntax.Declarator:
		if name := m.First(holder); m.Kind(name) == syntax.Identifier && holder == m.Parent(value) {
			return m.usedNames(name, kept), false
		}
	}
	return m.takenFrom(value, kept), false
}

// usedNames lists the properties that the kept code reads of a variable that holds a module.
func (m Module) usedNames(leaf int, kept []bool) (names []string) {
	if variable := m.Variables[leaf]; variable != nil {
		for _, use := range variable.Uses {
			if kept[use] {
				names = append(names, m.takenFrom(use, kept)...)
			}
		}
	}
	if names == nil {
		return []string{Whole}
	}
	return names
}

// takenFrom lists the properties that the code around a module's value takes from it.
func (m Module) takenFrom(value int, kept []bool) (names []string) {
	parent := m.Parent(value)
	switch kind := m.Kind(parent); {
	case kind == syntax.Member || kind == syntax.QualifiedType || kind == syntax.Subscript && m.Kind(m.Last(parent)) == syntax.String:
		return []string{m.text(m.Last(parent))}
	case kind != syntax.Declarator || m.Kind(m.First(parent)) != syntax.ObjectPattern:
		return []string{Whole}
	}
	for part := range m.Children(m.First(parent)) {
		key := part
		if m.Kind(part) == syntax.PairPattern || m.Kind(part) == syntax.ShorthandDefault {
			key = m.First(part)
		}
		if m.Value(key) == "" {
			return []string{Whole}
		} else if kept[part] {
			names = append(names, m.text(key))
		}
	}
	return names
}
