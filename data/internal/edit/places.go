package edit

import (
	"slices"

	"github.com/tanto-repair/tanto/slicer"
)

// style says how the children in a place are set apart.
type style uint8

const (
	commas     style = iota // f(a, b)
	statements              // a; b;
	spaces                  // <a b c>
	touching                // `a${b}`
	optional                // at most one child: return a
	modifier                // async, static, ?.
	bars                    // A | B
)

// A place is a field in which children can be inserted and deleted.
type place struct {
	field string
	style style
	// accepts is nil where no child is a single token.
	accepts func(value string) bool
	// after is the field that the place follows, if any.
	after string
	// past holds the fields that stand between that one and the place, where the parent has them.
	past set
	// open and close surround an optional child, and lead and trail surround the token inside it.
	open, close, lead, trail string
}

func oneOf(words string) func(string) bool {
	s := setOf(words)
	return func(value string) bool { return s[value] }
}

func listOf(field string, accepts func(string) bool) []place {
	return []place{{field: field, style: commas, accepts: accepts}}
}

func modifiers(words string) place {
	return place{field: "modifier", style: modifier, accepts: oneOf(words)}
}

func removable(field string) place { return place{field: field, style: optional} }

var (
	declarators   = listOf("declarator", isVariable)
	block         = []place{{field: "statement", style: statements, accepts: isStatement}}
	attributes    = []place{{field: "attribute", style: spaces, accepts: isJSXName, after: "name", past: setOf("type_arguments")}}
	jumpLabel     = []place{{field: "label", style: optional, accepts: isVariable, open: " "}}
	alias         = []place{{field: "alias", style: optional, accepts: isExportedName, after: "name", open: " as "}}
	operand       = place{field: "expression", style: optional, accepts: isExpression, open: " "}
	optionalName  = place{field: "name", style: optional, accepts: isVariable, open: " "}
	optionalChain = []place{modifiers("?.")}
)

// places lists, by the parent's kind, where AddNode and DelNode apply.
var places = map[string][]place{
	"arguments":           listOf("argument", isExpression),
	"formal_parameters":   listOf("parameter", isVariable),
	"array":               listOf("element", isExpression),
	"array_pattern":       listOf("element", isVariable),
	"object":              listOf("member", isVariable),
	"object_pattern":      listOf("member", isVariable),
	"import_clause":       listOf("specifier", isVariable),
	"named_imports":       listOf("specifier", isVariable),
	"export_clause":       listOf("specifier", isExportedName),
	"sequence_expression": listOf("expression", isExpression),
	"var_declaration":     declarators,
	"let_declaration":     declarators,
	"const_declaration":   listOf("declarator", nil),

	"program":         block,
	"statement_block": block,
	"switch_case":     {{field: "body", style: statements, accepts: isStatement, after: "value"}},
	"switch_default":  {{field: "body", style: statements, accepts: isStatement}},
	"switch_body":     {{field: "case", style: statements}},
	"class_body":      {{field: "member", style: statements}},

	"jsx_opening_element":      attributes,
	"jsx_self_closing_element": attributes,
	"jsx_element":              {{field: "child", style: touching, accepts: isJSXText, after: "open_tag"}},
	"template_string":          {{field: "part", style: touching, accepts: isTemplateText}},

	"return_statement":    {operand},
	"yield_expression":    {modifiers("*"), operand},
	"break_statement":     jumpLabel,
	"continue_statement":  jumpLabel,
	"import_specifier":    alias,
	"export_specifier":    alias,
	"variable_declarator": {{field: "value", style: optional, accepts: isExpression, after: "name", past: typeParts, open: " = "}},
	"field_definition":    {modifiers("static"), {field: "value", style: optional, accepts: isExpression, after: "property", past: typeParts, open: " = "}},
	"jsx_attribute":       {{field: "value", style: optional, accepts: isJSXString, after: "name", open: "="}},
	"jsx_expression":      {{field: "expression", style: optional, accepts: isExpression}},
	"catch_clause":        {{field: "parameter", style: optional, accepts: isVariable, open: " (", close: ")"}},
	"new_expression":      {{field: "arguments", style: optional, accepts: oneOf("()"), after: "callee", past: setOf("type_arguments")}},
	"if_statement":        {removable("alternative")},
	"try_statement":       {removable("handler"), removable("finalizer")},
	"for_statement":       {removable("initializer"), removable("condition"), removable("increment")},
	"class":               {optionalName, removable("heritage")},
	"class_declaration":   {removable("heritage")},

	"function_expression":  {modifiers("async *"), optionalName},
	"function_declaration": {modifiers("async *")},
	"arrow_function":       {modifiers("async")},
	"method_definition":    {modifiers("static async get set *")},
	"for_of_statement":     {modifiers("await")},
	"export_statement":     {modifiers("default")},
	"member_expression":    optionalChain,
	"subscript_expression": optionalChain,
	"call_expression":      optionalChain,
}

// placesIn lists the places of node n.
func (t Tree) placesIn(n int) []place {
	if n < 0 {
		return nil
	}
	if typed, has := typeScriptPlaces[t.Nodes[n].Kind]; has && t.ScriptLanguage() != slicer.JavaScript {
		return typed
	}
	return places[t.Nodes[n].Kind]
}

// placeOf is the place that node n stands in.
func (t Tree) placeOf(n int) (place, bool) {
	for _, p := range t.placesIn(t.Nodes[n].Parent) {
		if p.field == t.Nodes[n].Field {
			return p, true
		}
	}
	return place{}, false
}

// opensAfter reports whether a new child of parent in this place can follow sibling.
func (t Tree) opensAfter(p place, parent, sibling int) bool {
	follows := t.hasField(sibling, p.after) || p.after == "" && sibling < 0
	next := t.Next(parent, sibling)
	for before := sibling; before >= 0 && p.past[t.Nodes[before].Field]; {
		before = t.Previous(before)
		follows = t.hasField(before, p.after)
	}
	switch {
	case p.accepts == nil, next >= 0 && p.past[t.Nodes[next].Field]:
		return false
	case p.style == optional:
		return t.Child(parent, p.field) < 0 && (follows || p.after == "" && t.hasField(sibling, "modifier")) && !t.hasField(next, "modifier")
	case p.style != modifier:
		return follows || t.hasField(sibling, p.field)
	case p.accepts("?."):
		return sibling == parent+1 && !t.hasField(next, "modifier")
	case p.after != "":
		return follows && !t.hasField(next, "modifier")
	}
	return follows || t.hasField(sibling, "modifier") && !isMark(t.Value(sibling)) || t.hasField(sibling, "decorator")
}

// CanInsert reports whether AddNode can put anything after that child of parent.
func (t Tree) CanInsert(parent, sibling int) bool {
	return slices.ContainsFunc(t.placesIn(parent), func(p place) bool { return t.opensAfter(p, parent, sibling) })
}

// canInsertAnywhere tries only the first few gaps between children: if none of them takes a child, no later one does.
func (t Tree) canInsertAnywhere(n int) bool {
	for sibling, tries := -1, 0; tries < 3; tries++ {
		if t.CanInsert(n, sibling) {
			return true
		}
		if sibling = t.Next(n, sibling); sibling < 0 {
			break
		}
	}
	return false
}

// neverEmpty holds the lists without brackets, and those in angle brackets.
var neverEmpty = setOf(`var_declaration let_declaration const_declaration sequence_expression import_clause
	type_arguments type_parameters implements_clause extends_type_clause`)

func (t Tree) canDelete(n int) bool {
	parent := t.Nodes[n].Parent
	if _, ok := t.placeOf(n); !ok {
		return false
	}
	if atLeastTwo[t.parentKind(n)] {
		second := t.Next(parent, parent+1)
		return second >= 0 && t.Next(parent, second) >= 0
	}
	return !neverEmpty[t.parentKind(n)] || n > parent+1 || t.Next(parent, n) >= 0
}

// gap returns offsets in the tokens on either side of an insertion.
func (t Tree) gap(parent, sibling int) (before, after int) {
	before, after = t.Nodes[parent].Start, max(t.Nodes[parent].Start, t.Nodes[parent].Stop-1)
	if sibling >= 0 {
		before = max(t.Nodes[sibling].Start, t.stop(sibling)-1)
	}
	if next := t.Next(parent, sibling); next >= 0 {
		after = t.Nodes[next].Start
	}
	return before, after
}
