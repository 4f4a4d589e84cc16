package edit

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// insert applies AddNode. The value implies the kind, so only the type's field is read.
func (t Tree) insert(e Edit) (Patch, error) {
	parent, sibling := e.Node, e.Sibling
	_, field := splitType(e.Type)
	open := slices.IndexFunc(t.placesIn(parent), func(p place) bool { return p.field == field && t.opensAfter(p, parent, sibling) })
	if open < 0 {
		return Patch{}, fmt.Errorf("a %s has no room there for a node of type %s", t.Nodes[parent].Kind, e.Type)
	}
	p := t.placesIn(parent)[open]
	if e.Value == "" || !p.accepts(e.Value) {
		return Patch{}, fmt.Errorf("%q cannot be a node of type %s", e.Value, e.Type)
	}
	near := max(parent, sibling)
	switch p.style {
	case commas:
		return t.insertElement(parent, sibling, t.spell(e.Value, near)), nil
	case statements:
		return t.insertStatement(parent, sibling, t.spell(e.Value, near)), nil
	case bars:
		return t.insertAlternative(parent, sibling, t.spell(e.Value, near)), nil
	case spaces:
		return t.insertAttribute(parent, sibling, e.Value), nil
	case touching:
		at := t.pastSibling(parent, sibling)
		return Patch{at, at, t.spellText(e.Value, near)}, nil
	case modifier:
		return t.insertModifier(parent, sibling, e.Value), nil
	}
	text := t.spell(e.Value, near)
	if t.Nodes[parent].Kind == "jsx_attribute" {
		text = t.spellJSXString(e.Value, near)
	}
	at := t.pastSibling(parent, sibling)
	if sibling >= 0 && t.Nodes[sibling].Value == "async" && t.hasField(sibling, "modifier") {
		at = t.pastToken(t.nextToken(at)) // a name follows the word function
	}
	return t.splice(at, at, p.open+p.lead+text+p.trail+p.close), nil
}

// pastSibling is the end of sibling, or else of the parent's first token.
func (t Tree) pastSibling(parent, sibling int) int {
	if sibling >= 0 {
		return t.stop(sibling)
	}
	return t.pastToken(t.Nodes[parent].Start)
}

// isBareParameter reports whether n is the parameter list of x => y.
func (t Tree) isBareParameter(n int) bool {
	return t.Nodes[n].Kind == "formal_parameters" && !t.at(t.Nodes[n].Start, "(")
}

func (t Tree) insertElement(list, left int, text string) Patch {
	node, right := &t.Nodes[list], t.Next(list, left)
	if left < 0 && right < 0 {
		if t.at(node.Start, "{}") {
			text = " " + text + " "
		}
		return t.insertAlone(node.Start+1, text)
	}
	if t.isBareParameter(list) {
		old := string(t.Source[node.Start:node.Stop])
		if left < 0 {
			old, text = text, old
		}
		return Patch{node.Start, node.Stop, "(" + old + ", " + text + ")"}
	}
	if model := t.ownLineNeighbour(list, left, right); model >= 0 {
		line := t.newLine(t.Nodes[model].Start) + text
		end := t.pastSibling(list, left)
		if left >= 0 {
			comma := t.nextToken(end)
			if !t.at(comma, ",") {
				return t.join(Patch{end, end, ","}, t.insertLine(end, line))
			}
			end = comma + 1
		}
		return t.insertLine(end, line+",")
	}
	separator := t.separator(list, left, right)
	if left >= 0 {
		return Patch{t.Nodes[left].Stop, t.Nodes[left].Stop, separator + text}
	}
	return t.splice(t.Nodes[right].Start, t.Nodes[right].Start, text+separator)
}

// insertLine adds a line after the token that ends at offset, and after a
// comment that goes with that token.
func (t Tree) insertLine(offset int, line string) Patch {
	at := t.pastTrailingComment(offset)
	return Patch{at, at, line}
}

// insertAlone puts the first child after the opening token that ends at offset.
func (t Tree) insertAlone(offset int, text string) Patch {
	if t.endsLine(t.pastTrailingComment(offset)) {
		return t.insertLine(offset, t.newLine(offset)+t.indentStep()+strings.TrimSpace(text))
	}
	return Patch{offset, offset, text}
}

// ownLineNeighbour returns a neighbour whose indentation to follow if the list
// has one element to a line, and otherwise -1.
func (t Tree) ownLineNeighbour(list, left, right int) int {
	for n := t.Next(list, list+1); n >= 0; n = t.Next(list, n) {
		if !t.startsLine(t.Nodes[n].Start) {
			return -1
		}
	}
	if left < 0 && neverEmpty[t.Nodes[list].Kind] {
		return -1
	}
	for _, n := range []int{right, left} {
		if n >= 0 && t.startsLine(t.Nodes[n].Start) {
			return n
		}
	}
	return -1
}

// separator copies the comma and its spacing from between nearby elements.
func (t Tree) separator(list, left, right int) string {
	if left < 0 {
		left, right = right, t.Next(list, right)
	} else if right < 0 {
		left, right = t.Previous(left), left
	}
	if left < 0 || right < 0 {
		return ", "
	}
	between := t.Source[t.Nodes[left].Stop:t.Nodes[right].Start]
	before, after, _ := bytes.Cut(between, []byte(","))
	// A line break after the comma is where a long list wraps, not its style.
	if len(bytes.TrimSpace(before)) > 0 || len(after) > 1 || bytes.ContainsAny(after, "\n/") {
		return ", "
	}
	return string(between)
}

func (t Tree) insertStatement(parent, sibling int, text string) Patch {
	kind, right := t.Nodes[parent].Kind, t.Next(parent, sibling)
	left, end := sibling, t.pastSibling(parent, sibling)
	if kind == "switch_default" && sibling < 0 || t.hasField(sibling, "value") {
		left, end = -1, t.pastToken(t.nextToken(end)) // the colon
	}
	semicolon := t.semicolon(max(parent, sibling))
	if right >= 0 && strings.IndexByte("([`+-/", t.Source[t.Nodes[right].Start]) >= 0 {
		semicolon = ";"
	}
	if kind == "program" && left < 0 {
		at := len(t.Source)
		if right >= 0 {
			at = t.Nodes[right].Start
		}
		return Patch{at, at, text + semicolon + t.newLine(at)}
	}
	for _, n := range []int{right, left} {
		if n >= 0 && t.startsLine(t.Nodes[n].Start) && t.endsLine(t.pastTrailingComment(end)) {
			return t.insertLine(end, t.newLine(t.Nodes[n].Start)+text+semicolon)
		}
	}
	if left < 0 && right < 0 {
		if t.endsLine(t.pastTrailingComment(end)) {
			return t.insertAlone(end, text+semicolon)
		}
		if t.at(end, "}") {
			return Patch{end, end, " " + text + semicolon + " "}
		}
	}
	if left >= 0 && t.Source[end-1] != ';' {
		return Patch{end, end, "; " + text + semicolon}
	}
	return Patch{end, end, " " + text + ";"}
}

func (t Tree) insertAttribute(element, sibling int, name string) Patch {
	end := t.Nodes[sibling].Stop
	for _, n := range []int{t.Next(element, sibling), sibling} {
		if t.hasField(n, "attribute") && t.startsLine(t.Nodes[n].Start) {
			return t.insertLine(end, t.newLine(t.Nodes[n].Start)+name)
		}
	}
	return t.splice(end, end, " "+name)
}

func (t Tree) insertModifier(parent, sibling int, word string) Patch {
	kind, at := t.Nodes[parent].Kind, t.pastSibling(parent, sibling)
	switch {
	case word == "?.":
		if at = t.nextToken(at); kind == "member_expression" {
			word = "?"
		}
	case isMark(word):
	case word == "await", word == "default", word == "type" && strings.HasSuffix(kind, "_statement"):
		word = " " + word
	case word == "*" && kind != "method_definition":
		if sibling >= 0 {
			at = t.pastToken(t.nextToken(at)) // async function*
		}
	default:
		if at = t.nextToken(at); sibling < 0 {
			at = t.Nodes[parent].Start
		}
		if word != "*" {
			word += " "
		}
	}
	return t.splice(at, at, word)
}
