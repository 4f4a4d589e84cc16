package recovery

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/tanto-repair/tanto/slicer/internal/concrete"
)

var (
	continuesExport = regexp.MustCompile(`^from\s*["']`)
	typeQualifier   = regexp.MustCompile(`^(?:[\w$]+\.)+`)
)

// maskMisparses finds the line ends that the grammar misreads without an error:
// those that do end a statement, as after return, and those that do not, as
// after get. It also finds names and keywords taken for each other, and returns nil if there is nothing.
func maskMisparses(text []byte, nodes []concrete.Node) (masked []byte) {
	mask := func() []byte {
		if masked == nil {
			masked = bytes.Clone(text)
		}
		return masked
	}
	// respell fills the gap after node i, if it spans lines, with first and then spaces.
	respell := func(i int, first byte) {
		next := nextToken(nodes, int(nodes[i].End))
		if next == len(nodes) {
			return
		}
		start, stop := int(nodes[i].Stop), int(nodes[next].Start)
		if start > stop || !bytes.Contains(text[start:stop], []byte("\n")) || text[stop] == ';' || text[stop] == '}' {
			return
		}
		fill(mask(), start, stop, ' ')
		masked[start] = first
	}
	for i := range nodes {
		switch node := &nodes[i]; node.Kind() {
		case "return_statement", "yield_expression":
			if nextToken(nodes, i+2) < int(node.End) {
				respell(i+1, ';')
			}
		case "identifier", "export":
			if string(text[node.Start:node.Stop]) == "export" {
				respell(i, ' ')
			}
		case "abstract", "accessor", "interface", "using": // names, at the end of a line
			if next := nextToken(nodes, i+1); next < len(nodes) && node.Stop > node.Start && node.Stop < nodes[next].Start &&
				bytes.Contains(text[node.Stop:nodes[next].Start], []byte("\n")) {
				mask()[node.Start] = '$'
			}
		case "nested_type_identifier":
			// a as B.C.D is read as (a as B.C).D, so B.C is made one name.
			if int(node.Stop) < len(text) && text[node.Stop] == '.' {
				qualifier := typeQualifier.Find(text[node.Start:])
				copy(mask()[node.Start:], bytes.Replace(qualifier, []byte("."), []byte("$"), bytes.Count(qualifier, []byte("."))-1))
			}
		case "property_signature": // {[type in T]: U}, as a computed name
			if key := mappedKey(nodes, i); key != nil {
				mask()[key.Start] = '$'
			}
		case "as_expression", "satisfies_expression":
			if first := &nodes[i+1]; string(text[first.Start:first.Stop]) == "new" { // of a class named as
				mask()[nodes[nextToken(nodes, int(first.End))].Start] = '$'
			}
		case "export_clause":
			if next := nextToken(nodes, int(node.End)); next < len(nodes) && continuesExport.Match(text[nodes[next].Start:]) {
				respell(i, ' ')
			}
		case "call_expression", "subscript_expression":
			// Neither await, x++ nor an arrow's block can be called or indexed.
			first := &nodes[i+1]
			if first.Kind() == "identifier" && string(text[first.Start:first.Stop]) == "await" {
				copy(mask()[first.Start:], "void ")
			}
			if kind, last := first.Kind(), text[max(first.Stop, 1)-1]; kind == "update_expression" && (last == '+' || last == '-') ||
				kind == "arrow_function" && last == '}' {
				respell(i+1, ';')
			}
		case "field_definition", "public_field_definition", "expression_statement", "variable_declaration", "lexical_declaration":
			if last := lastToken(nodes, i); continuesOnNextLine(text, nodes, i, last) {
				respell(last, ' ')
			}
		}
	}
	return masked
}

// mappedKey is the K of a property signature whose name is [K in T], or nil.
func mappedKey(nodes []concrete.Node, signature int) *concrete.Node {
	i := signature + 1
	if nodes[i].Kind() == "readonly" {
		i++
	}
	if i+4 >= len(nodes) || nodes[i].Kind() != "computed_property_name" {
		return nil
	}
	for i += 2; i+2 < len(nodes) && nodes[i+1].Kind() == "binary_expression"; { // [K in A | B]
		i++
	}
	if i+2 >= len(nodes) || nodes[i+2].Kind() != "in" || nodes[i+1].Start == nodes[i+1].Stop {
		return nil
	}
	return &nodes[i+1]
}

// continuesOnNextLine reports whether the last token of a statement or field is a word that belongs to the next line.
func continuesOnNextLine(text []byte, nodes []concrete.Node, statement, last int) bool {
	token, isField := &nodes[last], strings.HasSuffix(nodes[statement].Kind(), "field_definition")
	switch string(text[token.Start:token.Stop]) {
	case "get", "set":
		afterStatic := nodes[statement+1].Kind() == "static" && last == nextToken(nodes, statement+2)
		return isField && (last == statement+1 || afterStatic)
	case "static":
		return last == statement+1 && isField
	case "let":
		return last == statement+1
	case "await":
		return token.Kind() == "identifier"
	}
	return false
}

func isComment(node *concrete.Node) bool { return node.Kind() == "comment" }

// nextToken is the first node from index i on that is not a comment.
func nextToken(nodes []concrete.Node, i int) int {
	for i < len(nodes) && isComment(&nodes[i]) {
		i++
	}
	return i
}

func lastToken(nodes []concrete.Node, n int) int {
	last := int(nodes[n].End) - 1
	for last > n && isComment(&nodes[last]) {
		last--
	}
	return last
}
