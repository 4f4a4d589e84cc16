package templates

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// style is how a file is written, so that new code looks like the rest.
type style struct {
	quote, semicolon, newline, equals, differs string
	// indent is one level of indentation, and hasBraces says whether an if of one statement has them.
	indent    string
	hasBraces bool
}

func styleOf(t tree) style {
	s := style{quote: `'`, semicolon: ";", newline: "\n", equals: "===", differs: "!==", indent: "  "}
	doubleQuotes, withoutSemicolon, loose, braces := 0, 0, 0, 0
	vote := func(count *int, yes bool) {
		if yes {
			*count++
		} else {
			*count--
		}
	}
	for n, node := range t.Nodes {
		switch {
		case node.Kind == "string":
			vote(&doubleQuotes, t.Source[node.Start] == '"')
		case t.is(n, "expression_statement", "return_statement"):
			vote(&withoutSemicolon, t.Source[node.Stop-1] != ';')
		case node.Kind == "operator" && binaryPrecedence[node.Value] == equality:
			vote(&loose, len(node.Value) == 2)
		case node.Kind == "if_statement" && t.child(n, "alternative") == none:
			body := t.child(n, "consequence")
			if !t.is(body, "statement_block") {
				vote(&braces, false)
			} else if statements := t.children(body); len(statements) == 1 {
				vote(&braces, true)
				outer, _ := t.indentation(n)
				if inner, first := t.indentation(statements[0]); first && len(inner) > len(outer) {
					s.indent = inner[len(outer):]
				}
			}
		}
	}
	s.hasBraces = braces > 0
	if doubleQuotes > 0 {
		s.quote = `"`
	}
	if withoutSemicolon > 0 {
		s.semicolon = ""
	}
	if loose > 0 {
		s.equals, s.differs = "==", "!="
	}
	if bytes.Contains(t.Source, []byte("\r\n")) {
		s.newline = "\r\n"
	}
	return s
}

// quoted gives the strings in a template's text the file's quotes.
func (s style) quoted(text string) string { return strings.ReplaceAll(text, `'`, s.quote) }

// literal is a string with any content.
func (s style) literal(content string) string {
	encoded, _ := json.Marshal(content, jsontext.AllowInvalidUTF8(true)) // with that option, any string can be encoded
	inner := strings.ReplaceAll(string(encoded[1:len(encoded)-1]), `\"`, `"`)
	return s.quote + strings.ReplaceAll(inner, s.quote, `\`+s.quote) + s.quote
}

// ifStatement guards a statement that stands in the place of node n, or beside it.
func (f *File) ifStatement(n int, condition code, statement string) string {
	head := "if (" + condition.text + ") "
	space, first := f.indentation(n)
	if !f.style.hasBraces || !first {
		return head + statement
	}
	if !strings.Contains(statement, "`") { // the lines of a template literal are data
		statement = strings.ReplaceAll(statement, "\n", "\n"+f.style.indent)
	}
	return head + "{" + f.style.newline + space + f.style.indent + statement + f.style.newline + space + "}"
}

// indentation is the white space before node n, and whether nothing else precedes it on its line.
func (t tree) indentation(n int) (space string, first bool) {
	start := t.Nodes[n].Start
	before := string(t.Source[bytes.LastIndexByte(t.Source[:start], '\n')+1 : start])
	rest := strings.TrimLeft(before, " \t")
	return before[:len(before)-len(rest)], rest == ""
}

// separator goes between statement n and a new one beside it.
func (f *File) separator(n int) string {
	if space, first := f.indentation(n); first {
		return f.style.newline + space
	}
	if f.style.semicolon == "" {
		return "; "
	}
	return " "
}

// reindented is text that stood at the indentation of node from, at that of node to.
func (t tree) reindented(text string, from, to int) string {
	old, _ := t.indentation(from)
	space, _ := t.indentation(to)
	if strings.Contains(text, "`") {
		return text // the lines of a template literal are data
	}
	return strings.ReplaceAll(text, "\n"+old, "\n"+space)
}
