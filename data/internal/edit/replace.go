package edit

import (
	"fmt"
	"slices"
)

// replace applies RepVal.
func (t Tree) replace(n int, value string) (Patch, error) {
	node := &t.Nodes[n]
	if value == t.Value(n) {
		return Patch{}, errNoChange
	}
	if value == "" || !t.fits(n, value) {
		return Patch{}, fmt.Errorf("%q cannot replace a node of type %s", value, t.Type(n))
	}
	switch node.Kind {
	case "template_text", "jsx_text":
		return Patch{node.Start, node.Stop, t.spellText(value, n)}, nil
	case "jsx_string":
		return Patch{node.Start, node.Stop, t.spellJSXString(value, n)}, nil
	}
	stop := node.Stop
	if t.isPrefixOperator(n) && isName(node.Value) && !isName(value) {
		stop = t.pastSpaces(stop)
	}
	return t.splice(node.Start, stop, t.spell(value, n)), nil
}

func (t Tree) isPrefixOperator(n int) bool {
	return t.Nodes[n].Kind == "operator" && t.Nodes[n].Parent == n-1
}

// fits reports whether value is one token of a sort that can stand where leaf n does.
func (t Tree) fits(n int, value string) bool {
	node, parent := &t.Nodes[n], t.parentKind(n)
	switch {
	case t.isPrefixOperator(n):
		return prefixOperators[value]
	case node.Kind == "operator" && parent == "update_expression":
		return postfixOperators[value]
	case node.Kind == "operator":
		return infixOperators[value]
	case node.Kind == "keyword":
		return (t.hasField(node.Parent, "member") || parent == "modified_parameter") &&
			slices.ContainsFunc(t.placesIn(node.Parent), func(p place) bool { return p.style == modifier && p.accepts(value) })
	case node.Kind == "import_type":
		return isImportType(value)
	case node.Field != "name" && (node.Kind == "type_identifier" || node.Kind == "predefined_type" || node.Field == "type"):
		return isType(value)
	case node.Kind == "template_text":
		return isTemplateText(value)
	case node.Kind == "jsx_text":
		return isJSXText(value)
	case node.Kind == "jsx_string":
		return isJSXString(value)
	case node.Field == "name" && jsxNamed[parent]:
		return isJSXName(value)
	case node.Field == "property" && parent == "member_expression":
		return isMemberName(value)
	case node.Field == "key", node.Field == "property", node.Field == "name" && t.hasField(node.Parent, "member"), parent == "enum_body":
		return isKey(value)
	case parent == "import_specifier", parent == "export_specifier", parent == "namespace_export":
		return isExportedName(value)
	case node.Kind == "private_property_identifier":
		return isPrivateName(value)
	case variableFields[node.Field]:
		return isVariable(value)
	}
	return isOperand(value)
}

var (
	jsxNamed       = setOf("jsx_opening_element jsx_closing_element jsx_self_closing_element jsx_attribute jsx_namespace_name")
	variableFields = setOf("name parameter label member specifier")
)

// keywords holds the word that marks each kind that RepType can change.
var keywords = map[string]string{
	"call_expression": "", "new_expression": "new",
	"expression_statement": "", "return_statement": "return", "throw_statement": "throw",
	"break_statement": "break", "continue_statement": "continue",
	"var_declaration": "var", "let_declaration": "let", "const_declaration": "const",
	"for_in_statement": "in", "for_of_statement": "of",
	"as_expression": "as", "satisfies_expression": "satisfies",
	"if_statement": "if", "while_statement": "while",
}

// The kinds of a family have the same children, and differ by one keyword.
var (
	calls         = []string{"call_expression", "new_expression"}
	results       = []string{"expression_statement", "return_statement", "throw_statement"}
	bareJumps     = []string{"return_statement", "break_statement", "continue_statement"}
	labelledJumps = []string{"break_statement", "continue_statement"}
	declarations  = []string{"var_declaration", "let_declaration", "const_declaration"}
	enumerations  = []string{"for_in_statement", "for_of_statement"}
	casts         = []string{"as_expression", "satisfies_expression"}
	conditionals  = []string{"if_statement", "while_statement"}
)

// OtherKinds lists the kinds that RepType can give node n.
func (t Tree) OtherKinds(n int) []string {
	kind := t.Nodes[n].Kind
	var family []string
	switch {
	case slices.Contains(calls, kind) && t.canConstruct(n):
		family = calls
	case slices.Contains(bareJumps, kind) && t.IsLeaf(n):
		family = bareJumps
	case slices.Contains(labelledJumps, kind):
		family = labelledJumps
	case slices.Contains(results, kind):
		family = results
	case slices.Contains(declarations, kind):
		family = declarations
	case slices.Contains(enumerations, kind):
		family = enumerations
	case slices.Contains(casts, kind) && t.Value(t.Nodes[n].End-1) != "const":
		family = casts
	case slices.Contains(conditionals, kind) && t.Child(n, "alternative") < 0:
		family = conditionals
	}
	return slices.DeleteFunc(slices.Clone(family), func(other string) bool { return other == kind })
}

// canConstruct reports whether a new in front of call n belongs to n: in
// a().b() it would go to the inner call.
func (t Tree) canConstruct(n int) bool {
	arguments := t.Child(n, "arguments")
	if arguments < 0 || t.Nodes[arguments].Kind != "arguments" {
		return false
	}
	callee := n + 1
	for t.Nodes[callee].Kind == "member_expression" || t.Nodes[callee].Kind == "subscript_expression" || t.Nodes[callee].Kind == "non_null_expression" {
		callee++
	}
	return t.Nodes[callee].Kind != "call_expression" && t.Nodes[n+1].Kind != "super"
}

// keywordAt is where the keyword of node n is, or would be.
func (t Tree) keywordAt(n int) int {
	if slices.Contains(enumerations, t.Nodes[n].Kind) {
		if left := t.Child(n, "left"); left >= 0 {
			return t.nextToken(t.Nodes[left].Stop)
		}
	}
	if slices.Contains(casts, t.Nodes[n].Kind) && !t.IsLeaf(n) {
		return t.nextToken(t.Nodes[n+1].Stop)
	}
	return t.Nodes[n].Start
}

// retype applies RepType. A node keeps its place, so the type's field is not read.
func (t Tree) retype(n int, nodeType string) (Patch, error) {
	kind, _ := splitType(nodeType)
	if kind == t.Nodes[n].Kind {
		return Patch{}, errNoChange
	}
	if !slices.Contains(t.OtherKinds(n), kind) {
		return Patch{}, fmt.Errorf("a %s cannot become a %s", t.Nodes[n].Kind, kind)
	}
	start, old, keyword := t.keywordAt(n), keywords[t.Nodes[n].Kind], keywords[kind]
	switch {
	case !t.at(start, old):
		return Patch{}, fmt.Errorf("the %s has a syntax error", t.Nodes[n].Kind)
	case old == "":
		return t.splice(start, start, keyword+" "), nil
	case keyword == "":
		return t.splice(start, t.pastSpaces(start+len(old)), ""), nil
	}
	return t.splice(start, start+len(old), keyword), nil
}
