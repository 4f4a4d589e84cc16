package recovery

import (
	"bytes"
	"slices"
)

// A parser notices a missing brace late, mostly at the end of the file. Where it belongs shows in the indentation.

// brace is an opening or closing brace, with the indentation of the line on which its statement starts.
type brace struct{ at, indent int }

// mismatch is a pair of braces that do not line up. A brace without a partner has one at offset -1.
type mismatch struct{ open, close brace }

func indentOf(line []byte) int {
	space := line[:len(line)-len(bytes.TrimLeft(line, " \t"))]
	return len(space) + 3*bytes.Count(space, []byte("\t"))
}

func indentAt(code []byte, offset int) int {
	return indentOf(code[bytes.LastIndexByte(code[:offset], '\n')+1:])
}

// mismatches pairs the braces of a text from codeOnly.
func mismatches(code []byte) (found []mismatch) {
	var open []brace
	var parentheses []int // the indentation at each open one
	offset := 0
	for line := range bytes.Lines(code) {
		indent, first := indentOf(line), len(line)-len(bytes.TrimLeft(line, " \t"))
		for i, c := range line {
			here := brace{offset + i, indent}
			switch {
			case c == '(':
				parentheses = append(parentheses, indent)
			case c == ')' && len(parentheses) > 0: // a header of several lines is indented as its first
				indent, parentheses = min(indent, parentheses[len(parentheses)-1]), parentheses[:len(parentheses)-1]
			case c == '{':
				open = append(open, here)
			case c == '}' && len(open) == 0:
				found = append(found, mismatch{brace{-1, -1}, here})
			case c == '}':
				partner := open[len(open)-1]
				if open = open[:len(open)-1]; i == first && partner.indent != indent {
					found = append(found, mismatch{partner, here})
				}
			}
		}
		offset += len(line)
	}
	for _, unclosed := range slices.Backward(open) {
		found = append(found, mismatch{unclosed, brace{-1, -1}})
	}
	return found
}

// How many mismatches are considered, and how many of the repairs that they suggest are tried.
const (
	maxMismatches   = 24
	maxBraceRepairs = 4
)

// braceRepairs lists ways to restore the balance of braces, those that leave the fewest mismatches first.
func braceRepairs(code []byte, errorAt int) []repair {
	surplus := bytes.Count(code, []byte("{")) - bytes.Count(code, []byte("}"))
	if surplus == 0 {
		return nil
	}
	var repairs []repair
	for _, pair := range mismatches(code) {
		switch {
		case surplus > 0 && pair.open.indent > pair.close.indent && pair.open.at <= errorAt:
			repairs = append(repairs, closings(code, pair.open)...)
		case surplus < 0 && pair.open.indent < pair.close.indent:
			repairs = append(repairs, openings(code, pair.close)...)
		}
		if len(repairs) > 4*maxMismatches {
			break
		}
	}
	// Of too many, those just before where the parser stopped are considered.
	if len(repairs) > maxMismatches {
		after := slices.IndexFunc(repairs, func(r repair) bool { return r.Start > errorAt })
		if after < 0 {
			after = len(repairs)
		}
		repairs = repairs[max(0, after-maxMismatches):][:maxMismatches]
	}
	left := map[repair]int{}
	for _, r := range repairs {
		left[r] = len(mismatches(r.apply(masked{text: code}).text))
	}
	slices.SortStableFunc(repairs, func(a, b repair) int { return left[a] - left[b] })
	return repairs[:min(len(repairs), maxBraceRepairs)]
}

// closings ends a block before the first line that is indented no further than its header.
func closings(code []byte, open brace) []repair {
	at := lineAt(code, open.at).Stop
	for at = pastBlanks(code, at); at < len(code); at = pastBlanks(code, lineAt(code, at).Stop) {
		if indentAt(code, at) <= open.indent && !bytes.HasPrefix(code[at:], []byte("case ")) {
			break
		}
	}
	end := backOverBlanks(code, at)
	if end == lineAt(code, open.at).Stop && end > open.at+1 && (code[end-1] == ';' || code[end-1] == ',') {
		return []repair{inserting(end-1, "}"), inserting(end, "}")}
	}
	// A whole line such as }); may be what is missing.
	return []repair{inserting(end, "}"), inserting(end, "})")}
}

// openings starts a block after the last line that is indented no further than its closing brace, or drops that brace.
func openings(code []byte, close brace) []repair {
	drop := repair{Span: Span{close.at, close.at + 1}, fill: ' '}
	for end := backOverBlanks(code, lineAt(code, close.at).Start); end > 0; end = backOverBlanks(code, lineAt(code, end).Start) {
		if indentAt(code, end) <= close.indent {
			if code[end-1] == ';' || code[end-1] == '}' {
				break
			}
			return []repair{inserting(end, "{"), drop}
		}
	}
	return []repair{drop}
}
