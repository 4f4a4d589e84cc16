package features

import (
	"bytes"
	"sort"
	"strings"

	"github.com/tanto-repair/tanto/slicer"
)

// token is one of a source's, in a spelling that does not depend on its style: strings have double quotes, every
// statement has its semicolon, and a list ends in a comma exactly if its closing bracket is on a later line.
// A semicolon or comma that the source leaves out has no bytes.
type token struct {
	start, stop int32
	owner       int32 // the innermost node that holds it
	line        int32
	value       int32 // in the valueTable
	mark        mark
	form        form
}

func (t *token) isOmitted() bool { return t.start == t.stop }

// tokenise returns the tokens that start in a span of bytes.
func (t *valueTable) tokenise(tree *slicer.Tree, from, to int) []token {
	all := tree.Tokens()
	first := sort.Search(len(all), func(i int) bool { return int(all[i].Start) >= from })
	last := sort.Search(len(all), func(i int) bool { return int(all[i].Start) >= to })
	tokens := make([]token, 0, (last-first)*9/8+2)
	commaID, semicolonID := t.intern(",").id, t.intern(";").id
	var spelt []byte
	line, counted := tree.Line(from), from
	for i := first; i < last; i++ {
		raw, owner := all[i], &tree.Nodes[all[i].Owner]
		line, counted = line+bytes.Count(tree.Source[counted:raw.Start], newline), int(raw.Start)
		own := token{start: raw.Start, stop: raw.Stop, owner: raw.Owner, line: int32(line), form: formOf(owner.Kind)}
		spelt = appendSpelling(spelt[:0], tree, raw, own.form)
		id, known := t.valueIDs[string(spelt)]
		if !known {
			id = t.intern(string(spelt)).id
		}
		if own.value = id; own.form == nameForm {
			own.mark = t.values[id].mark
		}
		next := slicer.Token{Start: int32(len(tree.Source)), Stop: int32(len(tree.Source))}
		if i+1 < len(all) {
			next = all[i+1]
		}
		list := &tree.Nodes[next.Owner]
		closesList := int(next.Stop) == list.Stop && hasCommas(list.Kind) && int(raw.Start) > list.Start
		closesLater := closesList && bytes.Contains(tree.Source[raw.Stop:next.Start], newline)
		// A semicolon that starts a line belongs to no statement.
		if own.mark == comma && closesList && !closesLater || own.mark == semicolon && raw.Owner == 0 {
			continue
		}
		tokens = append(tokens, own)
		omitted := token{start: raw.Stop, stop: raw.Stop, line: own.line + int32(bytes.Count(spelt, newline))}
		if own.mark == comma || own.mark == semicolon {
			continue
		} else if closesLater {
			omitted.owner, omitted.value, omitted.mark = next.Owner, commaID, comma
			tokens = append(tokens, omitted)
		} else if ended := statementEndedBy(tree, raw); ended >= 0 && (next.Owner == 0 || !isSeparator(tree.Source[next.Start:next.Stop])) {
			omitted.owner, omitted.value, omitted.mark = int32(ended), semicolonID, semicolon
			tokens = append(tokens, omitted)
		}
	}
	return tokens
}

var newline = []byte("\n")

func isSeparator(text []byte) bool { return string(text) == ";" || string(text) == "," }

func formOf(kind string) form {
	switch kind {
	case "string", "jsx_string":
		return stringForm
	case "number":
		return numberForm
	case "regex":
		return regexForm
	case "template_text", "jsx_text":
		return textForm
	}
	return nameForm
}

// appendSpelling appends the text of a token's value.
func appendSpelling(to []byte, tree *slicer.Tree, raw slicer.Token, form form) []byte {
	text, owner := tree.Source[raw.Start:raw.Stop], &tree.Nodes[raw.Owner]
	switch {
	case form == stringForm && len(text) >= 2:
		return append(append(append(to, '"'), text[1:len(text)-1]...), '"')
	case form == textForm:
		return append(to, bytes.ReplaceAll(text, []byte("\r\n"), newline)...)
	case form != nameForm || len(text) > 1:
		return append(to, text...)
	}
	isVariant := false
	switch text[0] {
	case '<', '>':
		isVariant = owner.Kind != "operator"
	case '{', '}':
		isVariant = owner.Kind == "jsx_expression" || owner.Kind == "template_substitution"
	case '=':
		isVariant = owner.Kind == "jsx_attribute"
	case '?':
		isVariant = owner.Kind != "ternary_expression" && owner.Kind != "conditional_type"
	case ':':
		isVariant = owner.Kind == "ternary_expression" || owner.Kind == "conditional_type"
	case '`':
		isVariant = int(raw.Start) != owner.Start
	}
	if to = append(to, text...); isVariant {
		to = append(to, variant...)
	}
	return to
}

func hasCommas(kind string) bool {
	switch kind {
	case "object", "array", "arguments", "formal_parameters", "object_pattern", "array_pattern", "named_imports", "export_clause", "enum_body":
		return true
	}
	return false
}

// statementEndedBy returns the statement or member that ends with a token and takes a semicolon, or -1.
func statementEndedBy(tree *slicer.Tree, raw slicer.Token) int {
	for n := int(raw.Owner); n > 0 && tree.Nodes[n].Stop == int(raw.Stop); n = tree.Nodes[n].Parent {
		node := &tree.Nodes[n]
		parent := tree.Nodes[node.Parent].Kind
		switch node.Kind {
		case "var_declaration", "let_declaration", "const_declaration":
			if !strings.HasPrefix(parent, "for_") || node.Field == "body" {
				return n
			}
		case "expression_statement", "return_statement", "throw_statement", "break_statement", "continue_statement", "import_statement",
			"debugger_statement", "do_statement", "field_definition", "type_alias_declaration", "export_clause":
			if node.Kind != "export_clause" || tree.Nodes[node.Parent].Stop == node.Stop {
				return n
			}
		case "function_declaration", "class_declaration", "interface_declaration", "enum_declaration", "namespace_declaration", "module_declaration":
			return -1
		case "export_statement":
			return n
		}
		if parent == "interface_body" {
			return n
		}
	}
	return -1
}
