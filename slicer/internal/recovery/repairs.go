package recovery

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strings"
)

// An error can be noticed late, so repairs are also tried on this many lines before it.
const lookBackLines = 4

// repairsNear lists what may fix the error noticed at an offset, the likelier and the smaller first.
func repairsNear(text, code []byte, errorAt int) []repair {
	repairs := slices.Concat(quoteRepairs(text, code, errorAt), templateRepairs(text, errorAt))
	before := backOverBlanks(code, errorAt)
	for _, pair := range []string{")(", "][", "}{", "()", "[]", "{}"} {
		if lacking, surplus := pair[:1], pair[1:]; bytes.Count(code, []byte(lacking)) < bytes.Count(code, []byte(surplus)) {
			repairs = append(repairs, inserting(before, lacking))
			if bytes.HasPrefix(code[errorAt:], []byte(surplus)) {
				repairs = append(repairs, repair{Span: Span{errorAt, errorAt + 1}, fill: ' '})
			}
		}
	}
	lines := []int{errorAt}
	for len(lines) <= lookBackLines {
		previous := backOverBlanks(code, lineAt(code, lines[len(lines)-1]).Start)
		if previous == 0 {
			break
		}
		lines = append(lines, previous)
	}
	// An error at the start of a line is mostly caused by something left open on the line before.
	if len(lines) > 1 && errorAt <= lineAt(code, errorAt).Start {
		lines[0], lines[1] = lines[1], lines[0]
		repairs = append(repairs, inserting(before, ","))
	}
	for i, at := range lines {
		for _, span := range partsOfLine(code, at) {
			repairs = append(repairs, masking(span))
		}
		if i == 0 { // for a line that opens or closes a block, and so cannot go as a whole
			for _, mark := range []string{",", ")", "(", "]", "}", "{"} {
				repairs = append(repairs, inserting(before, mark))
			}
			repairs = append(repairs, tokenRepairs(code, errorAt)...)
		}
	}
	for _, at := range lines[:min(2, len(lines))] {
		repairs = append(repairs, headerRepairs(code, at)...)
	}
	for _, block := range blocksAround(code, errorAt) {
		repairs = append(repairs, masking(block))
	}
	seen := map[repair]bool{}
	return slices.DeleteFunc(repairs, func(r repair) bool {
		repeated := seen[r]
		seen[r] = true
		return repeated
	})
}

// headerRepairs puts each sort of plain header in place of a line that opens a block, so that the block is kept.
func headerRepairs(code []byte, offset int) (repairs []repair) {
	line := lineAt(code, offset)
	if line.Stop-line.Start < 2 {
		return nil
	}
	header := Span{line.Start, line.Stop - 1}
	switch code[header.Stop] {
	case '(', '[':
		return []repair{masking(header)}
	case '{':
		for _, text := range []string{"()", "=>", "(()=>", "=", "(", ":"} {
			repairs = append(repairs, repair{header, '$', text})
		}
	}
	return repairs
}

// tokenRepairs masks or drops the word or mark at an offset, and the one before it.
func tokenRepairs(code []byte, offset int) (repairs []repair) {
	isWord := func(c byte) bool { return isNameByte(c) && strings.IndexByte(".:-", c) < 0 }
	for _, at := range []int{offset, backOverBlanks(code, offset) - 1} {
		if at < 0 || at >= len(code) {
			continue
		}
		token := Span{at, at + 1}
		for isWord(code[at]) && token.Start > 0 && isWord(code[token.Start-1]) {
			token.Start--
		}
		for isWord(code[at]) && token.Stop < len(code) && isWord(code[token.Stop]) {
			token.Stop++
		}
		repairs = append(repairs, masking(token), repair{Span: token, fill: ' '})
	}
	return repairs
}

// closes reports whether a closing bracket or tag is at an offset.
func closes(code []byte, at int) bool {
	return at < len(code) && strings.IndexByte(")]}>", code[at]) >= 0 || bytes.HasPrefix(code[at:], []byte("</")) || bytes.HasPrefix(code[at:], []byte("/>"))
}

// A block that holds statements is better left to the grammar's recovery than masked whole.
var holdsStatements = regexp.MustCompile(`;\s*\n\s*\S|\b(?:const|let|var|return)\b`)

const maxBlocks = 4

// blocksAround lists the indented block at an offset, and then the literals and elements around it.
func blocksAround(code []byte, offset int) (blocks []Span) {
	indent := math.MaxInt
	for line := lineAt(code, offset); len(blocks) < maxBlocks; line = lineAt(code, backOverBlanks(code, line.Start)) {
		if here := indentAt(code, line.Start); here < indent && line.Start < line.Stop && !closes(code, line.Start) {
			block := indentedBlock(code, line.Start)
			if len(blocks) > 0 && holdsStatements.Match(code[min(line.Stop, block.Stop):block.Stop]) {
				break
			}
			blocks, indent = append(blocks, block), here
		} else if here < indent && line.Start < line.Stop {
			indent = here + 1 // its opening line is indented as it is
		}
		if backOverBlanks(code, line.Start) == 0 {
			break
		}
	}
	return blocks
}

// indentedBlock spans the line at an offset, the lines indented under it, and the lines that close them.
func indentedBlock(code []byte, offset int) Span {
	block := lineAt(code, offset)
	indent := indentAt(code, block.Start)
	for at := pastBlanks(code, block.Stop); at < len(code); at = pastBlanks(code, block.Stop) {
		if next := indentAt(code, at); next < indent || next == indent && !closes(code, at) {
			break
		}
		block.Stop = lineAt(code, at).Stop
	}
	if block.Stop > block.Start && code[block.Stop-1] == ',' {
		block.Stop--
	}
	return block
}

// partsOfLine lists parts of the line of code at an offset, from small to large: the
// inside of the brackets around the offset, an assigned value, the statement, the line.
func partsOfLine(text []byte, offset int) (spans []Span) {
	line := lineAt(text, offset)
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
