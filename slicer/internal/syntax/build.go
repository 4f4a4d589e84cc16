package syntax

import (
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/slicer/internal/concrete"
	"github.com/tanto-repair/tanto/slicer/internal/dialect"
	"github.com/tanto-repair/tanto/slicer/internal/recovery"
)

// builder turns the grammar's concrete tree into the abstract one.
type builder struct {
	*Tree
	text    string // Source, for values that share its memory
	raw     []concrete.Node
	broken  []recovery.Span
	hidden  []recovery.Span // modifiers that raw lacks, and the tree does not have yet
	typed   bool            // raw is from a TypeScript grammar
	current int             // the innermost open node
	stop    int             // end of the last token
}

func build(d dialect.Dialect, source []byte, recovered recovery.Result) *Tree {
	raw := recovered.Nodes
	b := builder{text: string(source), raw: raw, broken: recovered.Repaired, hidden: recovered.Modifiers, typed: recovered.Grammar != dialect.JavaScript, current: None, Tree: &Tree{
		grammar:    recovered.Grammar,
		Dialect:    d,
		Source:     source,
		Nodes:      make([]Node, 0, len(raw)*3/4+1),
		Tokens:     make([]Token, 0, len(raw)*3/4),
		lineStarts: lineStarts(source),
	}}
	b.open(Program, "", 0)
	if raw[0].Kind() == concrete.Error {
		b.node(0, "statement")
	} else {
		b.children(0)
	}
	b.close()
	b.Nodes[0].Stop = len(source)
	for _, span := range b.broken {
		b.Errors = append(b.Errors, span.Start)
	}
	slices.Sort(b.Errors)
	b.Errors = slices.Compact(b.Errors)
	return b.Tree
}

func (b *builder) open(kind, field string, start int) {
	b.Nodes = append(b.Nodes, Node{Kind: kind, Field: field, Parent: b.current, Start: start})
	b.current = len(b.Nodes) - 1
}

// close ends the open node at its last token, which leaves out trailing comments.
func (b *builder) close() {
	node := &b.Nodes[b.current]
	node.End, node.Stop = len(b.Nodes), max(node.Start, b.stop)
	b.current = node.Parent
}

func (b *builder) token(start, stop int) {
	if start < stop {
		b.Tokens = append(b.Tokens, Token{int32(start), int32(stop), int32(b.current)})
		b.stop = stop
	}
}

func (b *builder) leaf(kind, field, value string, start, stop int) {
	if slices.ContainsFunc(b.broken, func(span recovery.Span) bool { return max(span.Start, start) < min(span.Stop, stop) }) {
		kind, value = Error, b.text[start:stop]
	}
	b.open(kind, field, start)
	b.Nodes[b.current].Value = value
	b.token(start, stop)
	b.close()
}

func (b *builder) span(r int) (start, stop int) { return int(b.raw[r].Start), int(b.raw[r].Stop) }

// isInserted reports whether a token is only in the masked copy.
func (b *builder) isInserted(r int) bool { return b.raw[r].Start == b.raw[r].Stop }

// listFields names the children to which the grammar gives no field.
var listFields = map[string]string{
	Program: "statement", Block: "statement", SwitchBody: "case", Else: "body", Error: "fragment",
	Var: "declarator", Let: "declarator", Const: "declarator", Using: "declarator",
	Arguments: "argument", Parameters: "parameter", Array: "element", ArrayPattern: "element",
	Object: "member", ObjectPattern: "member", Class: "heritage", ClassDeclaration: "heritage",
	Import: "clause", Export: "clause", ImportClause: "specifier", NamespaceImport: "name", NamespaceExport: "name",
	NamedImports: "specifier", ExportClause: "specifier",
	Template: "part", JSXElement: "child", JSXNamespace: "name",
}

func (b *builder) fieldOf(r int) string {
	parent := b.Nodes[b.current].Kind
	if b.typed {
		if field := b.typeScriptField(r, parent); field != "" {
			return field
		}
	}
	switch field := b.raw[r].Field(); {
	case parent == Await:
		return "expression"
	case parent == JSXAttribute && len(b.Nodes) == b.current+1:
		return "name"
	case parent == JSXAttribute:
		return "value"
	case field == "function" || field == "constructor":
		return "callee"
	case field != "":
		return field
	}
	if field, ok := listFields[parent]; ok {
		return field
	}
	return "expression"
}

func (b *builder) children(r int) {
	for c := r + 1; c < int(b.raw[r].End); c = int(b.raw[c].End) {
		b.child(c)
	}
}

func (b *builder) child(r int) {
	if len(b.hidden) > 0 {
		b.restoreModifiers(r)
	}
	switch raw := &b.raw[r]; {
	case raw.Missing:
		b.Errors = append(b.Errors, int(raw.Start))
	case raw.Named():
		b.node(r, b.fieldOf(r))
	default:
		b.anonymous(r)
	}
}

// anonymous keeps the tokens whose meaning the open node's kind does not already tell.
func (b *builder) anonymous(r int) {
	start, stop := b.span(r)
	text, field, parent := b.raw[r].Kind(), b.raw[r].Field(), b.Nodes[b.current].Kind
	switch {
	case start == stop, text == ";" && b.text[start] != ';': // only the masked copy has it
		return
	case parent == Await: // which the masked copy may spell as void
		stop = min(start+len("await"), len(b.text))
	case parent == Using && b.text[start:stop] == "await": // or as const
		b.leaf(Keyword, "modifier", "await", start, stop)
		return
	case parent == ForIn || parent == ForOf:
		if text == "await" {
			b.leaf(Keyword, "modifier", text, start, stop)
			return
		}
	case field == "operator" || parent == Assignment:
		b.leaf(Operator, "operator", text, start, stop)
		return
	case text == "static get":
		b.leaf(Keyword, "modifier", "static", start, start+len("static"))
		_, stop = trimJSXText(b.text, start, stop)
		b.leaf(Keyword, "modifier", "get", stop-len("get"), stop)
		return
	case text == "default" && (parent == ImportSpecifier || parent == ExportSpecifier || parent == NamespaceExport):
		b.leaf(Identifier, b.fieldOf(r), text, start, stop)
		return
	case text == "const" && (parent == As || parent == "type_arguments"):
		b.leaf(PredefinedType, "type", text, start, stop)
		return
	case isModifier(text, parent), b.typed && isTypeScriptModifier(text, parent):
		b.leaf(Keyword, "modifier", text, start, stop)
		return
	case text == ";" && parent != For && parent != Empty && strings.Contains(b.text[b.stop:start], "\n"):
		// A semicolon that starts a line, as in ;[a] = b, is no part of the statement above.
		b.Tokens = append(b.Tokens, Token{int32(start), int32(stop), 0})
		return
	case text == "," && (parent == Array || parent == ArrayPattern):
		if last := b.Tokens[len(b.Tokens)-1]; int(last.Owner) == b.current {
			b.leaf(Hole, "element", "", start, start)
		}
	}
	b.token(start, stop)
}

func isModifier(text, parent string) bool {
	switch text {
	case "async", "get", "set":
		return true
	case "static":
		return parent != StaticBlock
	case "*":
		return parent != NamespaceImport && parent != NamespaceExport
	case "default":
		return parent == Export
	case "await":
		return parent == Using
	}
	return false
}

// node adds the abstract form of a named concrete node.
func (b *builder) node(r int, field string) {
	start, stop := b.span(r)
	kind, text, parent := b.raw[r].Kind(), b.text[start:stop], b.Nodes[b.current].Kind
	switch kind {
	case "comment", "html_comment", "hash_bang_line":
	case Identifier:
		if strings.HasPrefix(text, "import(") {
			b.importType(r, field)
			return
		} else if parent == QualifiedType && strings.Contains(text, ".") {
			b.dottedName(field, start, stop)
			return
		} else if parent == FunctionSignature && start == stop { // only the masked copy names it
			return
		}
		if text == "this" { // in a JSX tag
			kind = This
		}
		b.leaf(kind, field, text, start, stop)
	case Property, PrivateProperty, Shorthand, ShorthandPattern, Label, This, Super, Null, Number, Regex, "import":
		b.leaf(kind, field, text, start, stop)
	case "undefined":
		b.leaf(Identifier, field, text, start, stop)
	case "true", "false":
		b.leaf(Boolean, field, text, start, stop)
	case "optional_chain":
		b.leaf(Keyword, "modifier", text, start, stop)
	case MetaProperty:
		value := "new.target"
		if text[0] == 'i' {
			value = "import.meta"
		}
		b.leaf(kind, field, value, start, stop)
	case String:
		b.noteErrors(r)
		switch {
		case parent == JSXAttribute:
			b.leaf(JSXString, field, canonicalJSXString(text), start, stop)
		case text[len(text)-1] == '}': // a module's name, masked together with its attributes
			b.leaf(kind, field, text, start, stop)
		default:
			b.leaf(kind, field, canonicalString(text), start, stop)
		}
	case Empty:
		if HoldsStatements(parent) || parent == For && field != "body" {
			b.children(r)
		} else {
			b.inner(kind, field, r)
		}
	case Parenthesized:
		if b.isHeader(parent, field) || b.isInserted(r+1) && b.isInserted(int(b.raw[r].End)-1) {
			b.unwrap(r, field)
		} else {
			b.inner(kind, field, r)
		}
	case "variable_declaration", "lexical_declaration":
		b.declaration(r, field)
	case "augmented_assignment_expression":
		b.inner(Assignment, field, r)
	case "generator_function":
		b.inner(Function, field, r)
	case "generator_function_declaration":
		b.inner(FunctionDeclaration, field, r)
	case Arrow:
		b.arrow(r, field)
	case ForIn:
		b.forEach(r, field)
	case Template, JSXElement:
		b.textAndParts(r, kind, field)
	case concrete.Error:
		b.Errors = append(b.Errors, start)
		if int(b.raw[r].End) == r+1 {
			b.leaf(Error, "error", text, start, stop)
		} else {
			b.inner(Error, "error", r)
		}
	case ExpressionStatement:
		if b.raw[r+1].Kind() == "internal_module" { // the grammar takes a namespace for an expression
			b.unwrap(r, field)
		} else {
			b.inner(kind, field, r)
		}
	case Arguments, JSXClosing, TypeAnnotation:
		if start < stop { // else only the masked copy has it
			b.inner(kind, field, r)
		}
	case Unary:
		if strings.HasPrefix(text, "await") {
			kind = Await
		}
		b.inner(kind, field, r)
	case Heritage:
		b.heritage(r, field)
	case ClassBody:
		b.classBody(r, field)
	default:
		if b.typed {
			b.typeScriptNode(r, field)
		} else {
			b.inner(kind, field, r)
		}
	}
}

func (b *builder) inner(kind, field string, r int) {
	b.open(kind, field, int(b.raw[r].Start))
	b.children(r)
	b.close()
}

// noteErrors records the errors inside a concrete node that becomes one leaf.
func (b *builder) noteErrors(r int) {
	for c := r; c < int(b.raw[r].End); c++ {
		if b.raw[c].Missing || b.raw[c].Kind() == concrete.Error {
			b.Errors = append(b.Errors, int(b.raw[c].Start))
		}
	}
}

// isHeader reports whether parentheses in this place belong to the statement.
func (b *builder) isHeader(parent, field string) bool {
	switch parent {
	case If, While, Do, Switch, With:
		return field == "condition" || field == "value" || field == "object"
	}
	return false
}

func (b *builder) unwrap(r int, field string) {
	for c := r + 1; c < int(b.raw[r].End); c = int(b.raw[c].End) {
		if b.raw[c].Kind() == Parenthesized {
			b.inner(Parenthesized, field, c)
		} else if b.raw[c].Named() && !b.raw[c].Missing {
			b.node(c, field)
		} else {
			b.child(c)
		}
	}
}

// declarationKind reads the source, since the masked copy may spell using as const.
func (b *builder) declarationKind(keyword int) string {
	switch b.text[b.raw[keyword].Start:b.raw[keyword].Stop] {
	case "var":
		return Var
	case "let":
		return Let
	case "const":
		return Const
	}
	return Using
}

func (b *builder) declaration(r int, field string) {
	inHeader := field == "initializer"
	b.open(b.declarationKind(r+1), field, int(b.raw[r].Start))
	for c := r + 1; c < int(b.raw[r].End); c = int(b.raw[c].End) {
		if inHeader && b.raw[c].Kind() == ";" {
			defer b.child(c) // the loop's semicolon, so it follows the close
		} else {
			b.child(c)
		}
	}
	b.close()
}

// arrow gives x => y the tree of (x) => y.
func (b *builder) arrow(r int, field string) {
	b.open(Arrow, field, int(b.raw[r].Start))
	for c := r + 1; c < int(b.raw[r].End); c = int(b.raw[c].End) {
		if b.raw[c].Field() != "parameter" {
			b.child(c)
			continue
		}
		b.open(Parameters, "parameters", int(b.raw[c].Start))
		b.child(c)
		b.close()
	}
	b.close()
}

// forEach builds for…in and for…of, with an ordinary declaration in the header.
func (b *builder) forEach(r int, field string) {
	kind := ForIn
	for c := r + 1; c < int(b.raw[r].End); c = int(b.raw[c].End) {
		if b.raw[c].Field() == "operator" && b.raw[c].Kind() == "of" {
			kind = ForOf
		}
	}
	b.open(kind, field, int(b.raw[r].Start))
	loop := b.current
	for c := r + 1; c < int(b.raw[r].End); c = int(b.raw[c].End) {
		switch raw := &b.raw[c]; {
		case raw.Field() == "kind" && b.current == loop:
			b.open(b.declarationKind(c), "left", int(raw.Start))
		case raw.Field() == "left" && b.current != loop && !raw.Missing:
			b.restoreModifiers(c)
			b.open(Declarator, "declarator", int(raw.Start))
			b.node(c, "name")
			continue
		case raw.Field() == "operator":
			for b.current != loop {
				b.close()
			}
		}
		b.child(c)
	}
	for b.current != b.Nodes[loop].Parent {
		b.close()
	}
}

// textAndParts builds a template or a JSX element, with one leaf for each run of text.
func (b *builder) textAndParts(r int, kind, field string) {
	from := int(b.raw[r].Start)
	b.open(kind, field, from)
	for c := r + 1; c < int(b.raw[r].End); c = int(b.raw[c].End) {
		switch b.raw[c].Kind() {
		case "string_fragment", "escape_sequence", JSXText, "html_character_reference", "comment":
			continue
		}
		start := int(b.raw[c].Start)
		if kind == JSXElement {
			from, start = trimJSXText(b.text, from, start)
		}
		if from < start && kind == JSXElement {
			b.leaf(JSXText, "child", canonicalJSXText(b.text[from:start]), from, start)
		} else if from < start {
			b.leaf(TemplateText, "part", unixLines(b.text[from:start]), from, start)
		}
		b.child(c)
		from = max(from, b.stop)
	}
	b.close()
}
