package templates

import (
	"bytes"
	"strings"
)

// style is how a file is written, so that new code looks like the rest.
type style struct{ quote, semicolon, newline, equals, differs string }

func styleOf(t tree) style {
	s := style{quote: `'`, semicolon: ";", newline: "\n", equals: "===", differs: "!=="}
	doubleQuotes, withoutSemicolon, loose := 0, 0, 0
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
		}
	}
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
