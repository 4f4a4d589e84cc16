package edit

import "strings"

// delete applies DelNode: it removes node n with its subtree and the
// punctuation that only it needs. Comments outside the node stay.
func (t Tree) delete(n int) Patch {
	node := &t.Nodes[n]
	p, _ := t.placeOf(n)
	switch {
	case p.style == commas:
		return t.deleteElement(n)
	case p.style == bars:
		return t.deleteAlternative(n)
	case p.style == optional:
		return t.deleteOptional(n, p)
	case p.style == touching && (t.parentKind(n) == "template_string" || !t.isAlone(node.Start, node.Stop)):
		return Patch{node.Start, node.Stop, ""}
	case node.Value == "?." && t.parentKind(n) == "member_expression":
		return Patch{node.Start, node.Start + 1, ""}
	case node.Value == "*" && t.Nodes[node.Parent].Field != "member", isMark(node.Value):
		return t.splice(node.Start, node.Stop, "")
	}
	stop := t.stop(n)
	if node.Field == "member" && node.Kind != "method_definition" && (t.at(stop, ";") || t.at(stop, ",")) {
		stop++
	}
	erased := t.erase(node.Start, stop)
	if next := t.nextToken(stop); t.separates(n, next) {
		return t.join(erased, Patch{next, next, ";"})
	}
	return erased
}

// separates reports whether statement or class member n is needed as a separator: without it,
// the statement before it would continue into the token at the offset.
func (t Tree) separates(n, next int) bool {
	previous := t.Previous(n)
	isItem := t.Nodes[n].Field == "statement" || t.Nodes[n].Field == "body" || t.parentKind(n) == "class_body"
	if !isItem || previous < 0 || t.Nodes[previous].Field != t.Nodes[n].Field || t.Nodes[previous].Stop == 0 {
		return false
	}
	end := t.Nodes[previous].Stop
	if t.at(end-1, ";") || t.at(t.nextToken(end), ";") || t.at(next, "++") || t.at(next, "--") || t.endsInBlock(previous) {
		return false
	}
	return strings.ContainsRune("([`+-*/<", firstRune(t.Source[next:]))
}

// endsInBlock reports whether a statement ends with a brace that no expression can continue.
func (t Tree) endsInBlock(n int) bool {
	return t.at(t.Nodes[n].Stop-1, "}") && blockStatements[t.Nodes[n].Kind]
}

var blockStatements = setOf(`statement_block function_declaration class_declaration method_definition if_statement for_statement
	for_in_statement for_of_statement while_statement try_statement switch_statement`)

// isAlone reports whether a span has its lines to itself.
func (t Tree) isAlone(start, stop int) bool { return t.startsLine(start) && t.endsLine(stop) }

// erase removes a span with the space on one side of it, or its whole lines.
func (t Tree) erase(start, stop int) Patch {
	before, after := t.beforeSpaces(start), t.pastSpaces(stop)
	switch {
	case t.isAlone(start, stop) && after == len(t.Source):
		return Patch{before, after, ""}
	case t.isAlone(start, stop):
		return Patch{before, after + len(t.lineEnd(after)), ""}
	case !t.startsLine(start) && (after == stop && before < start && !isWordRune(firstRune(t.Source[stop:])) || t.endsLine(stop)):
		return t.splice(before, stop, "")
	}
	return t.splice(start, after, "")
}

func (t Tree) deleteElement(n int) Patch {
	node := &t.Nodes[n]
	list := &t.Nodes[node.Parent]
	if t.isBareParameter(node.Parent) {
		return Patch{node.Start, node.Stop, "()"}
	}
	left, right := t.Previous(n), t.Next(node.Parent, n)
	comma := t.nextToken(node.Stop)
	hasComma := comma < list.Stop && t.at(comma, ",")
	stop := node.Stop
	if hasComma && t.isBlank(stop, comma) {
		stop = comma + 1
	}
	switch {
	case left < 0 && right < 0 && t.isBlank(list.Start+1, node.Start) && stop < list.Stop && t.isBlank(stop, list.Stop-1):
		return Patch{list.Start + 1, list.Stop - 1, ""}
	case t.hasSeparator(left) && (!hasComma || t.startsLine(comma)):
		// The comma before it goes: this is the last element, or commas start lines.
		comma = t.nextToken(t.Nodes[left].Stop)
		if !t.isBlank(comma+1, node.Start) {
			erased := t.erase(node.Start, node.Stop)
			return t.join(Patch{comma, comma + 1, ""}, erased)
		}
		if t.isAlone(comma, node.Stop) {
			return t.erase(comma, node.Stop)
		}
		if t.isBlank(t.Nodes[left].Stop, comma) {
			comma = t.Nodes[left].Stop
		}
		return Patch{comma, node.Stop, ""}
	case hasComma && stop <= comma:
		return t.join(Patch{node.Start, t.pastSpaces(node.Stop), ""}, Patch{comma, comma + 1, ""})
	case left < 0 && right >= 0 && !t.startsLine(node.Start) && t.isBlank(stop, t.Nodes[right].Start):
		return t.splice(node.Start, t.Nodes[right].Start, "")
	}
	return t.erase(node.Start, stop)
}

// hasSeparator reports whether a comma follows node n only to separate it
// from the next. An array's hole consists of its comma alone.
func (t Tree) hasSeparator(n int) bool {
	return n >= 0 && t.Nodes[n].Kind != "array_hole" && t.at(t.nextToken(t.Nodes[n].Stop), ",")
}

func (t Tree) deleteOptional(n int, p place) Patch {
	node := &t.Nodes[n]
	start, stop := node.Start, t.stop(n)
	if p.open == "" || p.open == " " {
		if t.isAlone(start, stop) {
			return t.erase(start, stop)
		}
		if !t.startsLine(start) {
			start = t.beforeSpaces(start)
		}
		return t.splice(start, stop, "")
	}
	// A mark such as = or ( goes too.
	mark := t.nextToken(t.pastSibling(node.Parent, t.Previous(n)))
	if p.close != "" {
		stop = t.pastToken(t.nextToken(stop))
	}
	if markStop := t.pastToken(mark); markStop <= start && !t.isBlank(markStop, start) {
		return t.join(Patch{t.beforeSpaces(mark), markStop, ""}, Patch{t.beforeSpaces(start), stop, ""})
	}
	return t.splice(t.beforeSpaces(min(mark, start)), stop, "")
}
