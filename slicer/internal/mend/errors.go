package mend

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/slicer/internal/concrete"
	"github.com/tanto-repair/tanto/slicer/internal/validity"
)

// An unclosed bracket is noticed late, so this many lines before an error are suspects too.
const suspectLines = 4

// maskErrors replaces each syntax error by an identifier. Left alone, the
// grammar's recovery can swallow the statements around it.
func (m *mender) maskErrors() {
	text := m.text
	for stuck := validity.Stuck(m.dialect, text); stuck >= 0; {
		var best Span
		var bestText []byte
		furthest := lineAt(text, stuck).Stop
		for _, span := range suspects(text, stuck) {
			if m.tries--; m.tries < 0 {
				break
			}
			masked := masking(text, span)
			if stuck = validity.Stuck(m.dialect, masked); stuck < 0 || stuck > furthest && stuck < len(text) {
				if best, bestText, furthest = span, masked, stuck; stuck < 0 {
					break
				}
			}
		}
		if bestText == nil {
			break
		}
		text, stuck, m.Broken = bestText, furthest, append(m.Broken, best)
	}
	if len(m.Broken) > 0 {
		m.adopt(text)
	}
}

// maskFault mends the first error that only the grammar sees, and reports whether it could.
func (m *mender) maskFault() bool {
	first := slices.IndexFunc(m.Nodes, func(n concrete.Node) bool { return n.Missing || n.Kind() == concrete.Error })
	if first < 0 || m.tries <= 0 {
		return false
	}
	start, stop := int(m.Nodes[first].Start), int(m.Nodes[first].Stop)
	meaning := validity.Meaning(m.dialect, m.text)
	if meaning == "" {
		return false
	}
	improves := func(text []byte, ok func() bool) bool {
		if m.tries--; m.tries < 0 {
			return false
		}
		nodes, faulty := concrete.Parse(m.dialect, text)
		if damage(nodes) >= damage(m.Nodes) || !ok() {
			return false
		}
		m.text, m.Nodes, m.faulty = text, nodes, faulty
		return true
	}
	// A semicolon that the language inserts and the grammar does not.
	after := func(offset int) int {
		return len(m.text) - len(bytes.TrimLeft(m.text[lineAt(m.text, offset).Stop:], " \t\r\n"))
	}
	for _, line := range slices.Compact([]int{lineAt(m.text, start).Start, after(start), lineAt(m.text, stop).Start, after(stop)}) {
		if line == 0 {
			continue
		}
		text := bytes.Clone(m.text)
		text[line-1] = ';'
		if improves(text, func() bool { return validity.Meaning(m.dialect, text) == meaning }) {
			return true
		}
	}
	for _, span := range slices.Concat(suspectsOn(m.text, start), suspectsOn(m.text, stop)) {
		if text := masking(m.text, span); improves(text, func() bool { return validity.Stuck(m.dialect, text) < 0 }) {
			m.Broken = append(m.Broken, span)
			return true
		}
	}
	return false
}

func masking(text []byte, span Span) []byte {
	masked := bytes.Clone(text)
	fill(masked, span.Start, span.Stop, '$')
	return masked
}

// suspects lists the spans that may hold the error noticed at an offset, the likelier first.
func suspects(text []byte, offset int) []Span {
	previous := func(offset int) int { return len(bytes.TrimRight(text[:lineAt(text, offset).Start], " \t\r\n")) }
	lines := []int{offset}
	for len(lines) <= suspectLines && previous(lines[len(lines)-1]) > 0 {
		lines = append(lines, previous(lines[len(lines)-1]))
	}
	// What surprises the parser at the start of a line was mostly left open on the line before.
	if len(lines) > 1 && offset <= lineAt(text, offset).Start {
		lines[0], lines[1] = lines[1], lines[0]
	}
	var spans []Span
	for _, at := range lines {
		spans = append(spans, suspectsOn(text, at)...)
	}
	return spans
}

// suspectsOn lists parts of the line at an offset, from small to large: the
// inside of the brackets around the offset, an assigned value, the statement, the line.
func suspectsOn(text []byte, offset int) (spans []Span) {
	line := lineAt(text, offset)
	if comment := bytes.Index(text[line.Start:line.Stop], []byte(" //")); comment >= 0 {
		line.Stop = line.Start + comment
	}
	add := func(start, stop int) {
		if span := (Span{start, stop}); start < stop && !slices.Contains(spans, span) {
			spans = append(spans, span)
		}
	}
	var open []int
	statement := line
	for at := line.Start; at < line.Stop; at++ {
		switch c := text[at]; {
		case c == '(' || c == '[' || c == '{':
			open = append(open, at)
		case (c == ')' || c == ']' || c == '}') && len(open) > 0:
			if inside := open[len(open)-1] + 1; inside <= offset && offset <= at && len(spans) < 3 {
				add(inside, at)
			}
			open = open[:len(open)-1]
		case c == ';' && len(open) == 0 && at < offset-1:
			statement.Start = at + 1
		case c == ';' && len(open) == 0:
			statement.Stop = min(statement.Stop, at)
		}
	}
	if statement.Stop > statement.Start && strings.IndexByte(",;", text[statement.Stop-1]) >= 0 {
		statement.Stop--
	}
	if equals := bytes.IndexByte(text[statement.Start:max(statement.Start, statement.Stop)], '='); equals >= 0 {
		add(statement.Start+equals+1, statement.Stop)
	}
	add(statement.Start, statement.Stop)
	add(line.Start, line.Stop)
	return spans
}
