// Package render prints a set of nodes as JavaScript.
//
// Each line printed is what remains of one line of the source, and comments
// go. The only tokens added are those that keep the meaning:
// {} for a body that was left out, else {} so that an else keeps its if, and a
// semicolon where a statement would run into the next.
package render

import (
	"bytes"
	"sort"
	"strings"

	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

type printer struct {
	*syntax.Tree
	kept     []bool
	out      strings.Builder
	lines    []int
	stop     int    // end of the last token printed
	unended  string // kind of the statement just printed, if it lacks its semicolon
	keyword  string // of a declaration, moved down to its first kept declarator
	lostElse int    // else clauses left out since the last token
}

// Print returns the text of a complete set of nodes, and the source line of each of its lines.
func Print(tree *syntax.Tree, kept []bool) (text string, lines []int) {
	p := printer{Tree: tree, kept: kept}
	for _, token := range tree.Tokens {
		if !kept[token.Owner] {
			p.omit(token)
		} else if p.wanted(token) {
			p.print(token)
		}
	}
	if len(p.lines) > 0 {
		p.out.WriteByte('\n')
	}
	return p.out.String(), p.lines
}

func (p *printer) text(token syntax.Token) []byte { return p.Source[token.Start:token.Stop] }

// omit makes up for a missing node when its first token comes by.
func (p *printer) omit(token syntax.Token) {
	for n := int(token.Owner); n > 0 && p.Nodes[n].Start == int(token.Start); n = p.Parent(n) {
		switch {
		case !p.kept[p.Parent(n)]:
			continue
		case p.Kind(n) == syntax.Else:
			p.lostElse++
		case p.IsBody(n):
			p.out.WriteString(" {}")
		}
		return
	}
}

func (p *printer) sameLine(a, b int) bool { return p.Line(a) == p.Line(b) }

// wanted drops stray semicolons and the commas beside what was left out of a
// list, and moves the tokens that would keep the line of a dropped declarator.
func (p *printer) wanted(token syntax.Token) bool {
	list := int(token.Owner)
	kind := p.Kind(list)
	switch string(p.text(token)) {
	case "var", "let", "const":
		if first := p.First(list); syntax.IsDeclaration(kind) && !p.kept[first] && p.sameLine(int(token.Start), p.Nodes[first].Start) {
			p.keyword = string(p.text(token)) + " "
			return false
		}
	case ";":
		if syntax.IsDeclaration(kind) && !p.sameLine(p.stop-1, int(token.Start)) {
			p.out.WriteByte(';') // its own line holds only what was left out
			return false
		}
		return !syntax.HoldsStatements(kind) && kind != syntax.ClassBody
	case ",":
		return p.separates(list, int(token.Start), syntax.IsDeclaration(kind) || kind == syntax.ImportClause)
	}
	return true
}

// separates reports whether the comma at an offset follows a kept item and, if need be, precedes one.
func (p *printer) separates(list, offset int, needsNext bool) bool {
	inside := p.Nodes[list+1 : p.Nodes[list].End]
	next := list + 1 + sort.Search(len(inside), func(i int) bool { return inside[i].Start > offset })
	previous := next - 1
	for previous != list && p.Parent(previous) != list {
		previous = p.Parent(previous)
	}
	if !p.kept[previous] {
		return false
	}
	for ; needsNext && next < p.Nodes[list].End; next = p.Nodes[next].End {
		if p.kept[next] {
			return true
		}
	}
	return !needsNext
}

func (p *printer) print(token syntax.Token) {
	start, text := int(token.Start), p.text(token)
	line := p.Line(start)
	sameLine := len(p.lines) > 0 && p.lines[len(p.lines)-1] == line
	needsElse := p.lostElse > 0 && p.Kind(int(token.Owner)) == syntax.Else
	if p.unended != "" && text[0] != '}' &&
		(sameLine || needsElse || p.unended == syntax.FieldDefinition || strings.IndexByte("([`+-/<;", text[0]) >= 0) {
		p.out.WriteByte(';')
	}
	if needsElse {
		p.out.WriteString(strings.Repeat(" else {}", p.lostElse))
	}
	if sameLine {
		p.space(p.Source[p.stop:start], text)
	} else {
		p.startLine(line)
	}
	p.out.WriteString(p.keyword)
	p.keyword = ""
	p.out.Write(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))
	for range bytes.Count(text, []byte("\n")) {
		line++
		p.lines = append(p.lines, line)
	}
	p.stop, p.lostElse, p.unended = int(token.Stop), 0, p.unendedAt(token)
}

// space prints the gap between two tokens of a line, or one space for a gap that held more than blanks.
func (p *printer) space(gap, next []byte) {
	if len(bytes.TrimLeft(gap, " \t")) == 0 {
		p.out.Write(gap)
	} else if next[0] != ';' && next[0] != ',' {
		p.out.WriteByte(' ')
	}
}

func (p *printer) startLine(line int) {
	if len(p.lines) > 0 {
		p.out.WriteByte('\n')
	}
	p.lines = append(p.lines, line)
	start, stop := p.LineSpan(line)
	text := p.Source[start:stop]
	p.out.Write(text[:len(text)-len(bytes.TrimLeft(text, " \t"))])
}

// unendedAt is the kind of the statement that has its last printed token here and no semicolon, or empty.
func (p *printer) unendedAt(token syntax.Token) string {
	if string(p.text(token)) == ";" {
		return ""
	}
	for n := int(token.Owner); n > 0; n = p.Parent(n) {
		node := &p.Nodes[n]
		if node.Stop != int(token.Stop) {
			break
		}
		switch node.Kind {
		case syntax.Declarator:
			if p.Optional(n) && p.endsBareDeclaration(n) {
				return node.Kind
			}
		case syntax.Export:
			if p.Child(n, "declaration") == syntax.None {
				return node.Kind
			}
		case syntax.ExpressionStatement, syntax.Return, syntax.Throw, syntax.Break, syntax.Continue, syntax.Debugger,
			syntax.Do, syntax.Import, syntax.FieldDefinition:
			return node.Kind
		default:
			if kind := p.unendedTypeScript(n); kind != "" {
				return kind
			}
		}
	}
	return ""
}

// endsBareDeclaration reports whether a declarator is the last one kept of a declaration with no semicolon.
func (p *printer) endsBareDeclaration(declarator int) bool {
	declaration := &p.Nodes[p.Parent(declarator)]
	for next := p.Nodes[declarator].End; next < declaration.End; next = p.Nodes[next].End {
		if p.kept[next] {
			return false
		}
	}
	return p.Source[declaration.Stop-1] != ';'
}
