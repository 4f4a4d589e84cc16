package slips

import "strings"

// The functions here return the zero Slip if a node is absent or the result would not look typed by a person.

func (n node) replace(text string) Slip {
	if !n.exists() || text == "" {
		return Slip{}
	}
	return Slip{Start: n.start(), End: n.stop(), Text: text}
}

// rename replaces a variable's name.
func (n node) rename(name string) Slip {
	if !isName(name) {
		return Slip{}
	}
	return n.replace(name)
}

func (n node) prepend(text string) Slip { return n.replace(text + n.text()) }
func (n node) append(text string) Slip  { return n.replace(n.text() + text) }

// cutTo removes everything from the start of n to the start of a later node.
func (n node) cutTo(later node) Slip {
	if !n.exists() || !later.exists() {
		return Slip{}
	}
	return Slip{Start: n.start(), End: later.start()}
}

// cutAfter removes everything from the end of n to the end of a later node.
func (n node) cutAfter(later node) Slip {
	if !n.exists() || !later.exists() {
		return Slip{}
	}
	return Slip{Start: n.stop(), End: later.stop()}
}

// removeWord removes a keyword and the spaces after it.
func (n node) removeWord() Slip {
	rest := n.in.source[n.stop():]
	if !n.exists() {
		return Slip{}
	}
	return Slip{Start: n.start(), End: n.stop() + len(rest) - len(strings.TrimLeft(rest, " "))}
}

// reduceTo replaces the expression n with a part of it, and drops parentheses that are then needless.
func (n node) reduceTo(part node) Slip {
	if part.is(parenthesized) && n.standsAlone() && part.onOneLine() && !part.first().is("sequence_expression") {
		part = part.first()
	}
	if part.isPrimary() && n.parent().is(parenthesized) {
		n = n.parent()
	}
	if !part.isPrimary() && !n.standsAlone() && !n.is(binary) || n.startsBody() && part.startsLikeStatement() {
		return Slip{}
	}
	return n.replace(part.text())
}

// startsBody reports whether n is at the start of a statement or of an arrow function's body.
func (n node) startsBody() bool {
	for n.exists() && n.field() != "body" && n.parent().start() == n.start() && !n.is(statement) {
		n = n.parent()
	}
	return n.field() == "body" || n.is(statement)
}

func (n node) startsLikeStatement() bool {
	text := n.text()
	return strings.HasPrefix(text, "{") || strings.HasPrefix(text, "function") || strings.HasPrefix(text, "class")
}

// removeItem removes an argument, an element or the like, with its comma.
func (n node) removeItem() Slip {
	switch list := n.parent(); {
	case !n.exists():
		return Slip{}
	case n.next().exists():
		return n.cutTo(n.next())
	case n.previous().exists():
		return n.previous().cutAfter(n)
	default:
		return Slip{Start: list.start() + 1, End: list.stop() - 1}
	}
}

// removeStatement removes the lines of a statement that has them to itself and is not alone in its block.
func (n node) removeStatement() Slip {
	before := strings.TrimRight(n.in.source[:n.start()], " \t")
	after := strings.TrimLeft(n.in.source[n.stop():], " \t\r")
	inList := n.field() == "statement" || n.parent().isAny("switch_case", "switch_default")
	if !inList || n.size() > 16 || n.parent().count() < 2 || before != "" && !strings.HasSuffix(before, "\n") || !strings.HasPrefix(after, "\n") {
		return Slip{}
	}
	after = after[1:]
	// No blank line is left at the top of a block, and no two in a row.
	if rest, blank := strings.CutPrefix(strings.TrimPrefix(after, "\r"), "\n"); blank {
		if !n.previous().exists() || strings.HasSuffix(before, "\n\n") || strings.HasSuffix(before, "\n\r\n") {
			after = rest
		}
	}
	return Slip{Start: len(before), End: len(n.in.source) - len(after)}
}

// swap exchanges n and a later node.
func (n node) swap(later node) Slip {
	if !n.isShort() || !later.isShort() || n.text() == later.text() {
		return Slip{}
	}
	return n.in.both(n.replace(later.text()), later.replace(n.text()))
}

// both joins two slips, of which a comes first.
func (in *Injector) both(a, b Slip) Slip {
	if a == (Slip{}) || b == (Slip{}) || a.End > b.Start || b.Start-a.End > 600 {
		return Slip{}
	}
	return Slip{Start: a.Start, End: b.End, Text: a.Text + in.source[a.End:b.Start] + b.Text}
}

// rebracket gives n other brackets, and no spaces inside square or round ones.
func (n node) rebracket(open, close string) Slip {
	inside := n.inside()
	if n.onOneLine() {
		inside = strings.TrimSpace(inside)
		if open == "{" && inside != "" {
			inside = " " + inside + " "
		}
	}
	return n.replace(open + inside + close)
}

// inside is the text between the brackets or quotes of n.
func (n node) inside() string {
	if text := n.text(); len(text) >= 2 {
		return text[1 : len(text)-1]
	}
	return ""
}

// restring gives a string another value, between the same quotes.
func (n node) restring(value string) Slip {
	if !n.isAny("string", "jsx_string") {
		return Slip{}
	}
	quote := n.text()[:1]
	return n.replace(quote + value + quote)
}

// quoted puts text in the quotes that the nearest string has.
func (n node) quoted(text string) string {
	for m := range n.nearby(400) {
		if m.is("string") {
			return m.text()[:1] + text + m.text()[:1]
		}
	}
	return "'" + text + "'"
}

// pick returns one of the choices at random, or nothing if there are none.
func (n node) pick(choices ...string) string {
	if len(choices) == 0 {
		return ""
	}
	return choices[n.in.random.IntN(len(choices))]
}

func (n node) chance(probability float64) bool { return n.in.random.Float64() < probability }

// best returns the node within a distance that has the highest positive score, after some noise is added.
func (n node) best(distance int, score func(node) float64) node {
	found, highest := n.none(), 0.0
	for m := range n.nearby(distance) {
		if s := score(m); s > 0 {
			if s *= 0.4 + n.in.random.Float64(); s > highest {
				found, highest = m, s
			}
		}
	}
	return found
}
