package mend

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/slicer/internal/validity"
)

// repair fills a span with one byte, or inserts text at an empty one.
type repair struct {
	Span
	fill byte
	text string
}

func inserting(at int, text string) repair { return repair{Span: Span{at, at}, text: text} }

// masking turns a span into one identifier.
func masking(span Span) repair { return repair{Span: span, fill: '$'} }

func (r repair) apply(d draft) draft {
	if r.text != "" {
		return d.inserting(insertion{r.Start, r.text})
	}
	return d.filling(r.Span, r.fill)
}

// mendErrors repairs the syntax errors that esbuild meets, one by one. Left
// alone, the grammar's recovery can swallow the statements around them.
func (m *mender) mendErrors() {
	for stuck := validity.Stuck(m.Grammar, m.text); stuck >= 0; {
		best, next, found := m.bestRepair(stuck)
		if !found {
			break
		}
		if best.fill != '$' {
			m.Broken = append(m.Broken, m.spanInSource(Span{best.Start, best.Start}))
		} else {
			m.Broken = append(m.Broken, m.spanInSource(best.Span))
		}
		m.draft, stuck = best.apply(m.draft), next
	}
	if len(m.Broken) > 0 {
		m.adopt(m.draft)
	}
}

// A repair that takes the parser this many bytes further is taken to be right.
const convincingBytes = 1 << 10

// bestRepair finds the repair after which the parser gets furthest, and the offset of that, or -1 for the whole way.
func (m *mender) bestRepair(stuck int) (best repair, next int, found bool) {
	code := skeleton(m.text)
	braces := braceRepairs(code, stuck)
	if len(braces) > 0 {
		m.spend(grammarCost)
	}
	furthest := lineAt(m.text, stuck).Stop
	for i, r := range slices.Concat(braces, repairsNear(m.text, code, stuck)) {
		if !m.spend(1) {
			break
		}
		stops := validity.Stuck(m.Grammar, r.apply(m.draft).text)
		reached := stops - len(r.text)
		switch isBrace := i < len(braces); {
		case stops < 0, reached > stuck+convincingBytes && reached < len(m.text) && i >= len(braces):
			return r, stops, true
		case reached == len(m.text) && !isBrace:
			// To run out of text is the least of progress: a repair that opens something does it.
			if !found && stuck < len(m.text) {
				best, next, found = r, stops, true
			}
		case reached > furthest, isBrace && !found && reached == stuck && stuck == len(m.text):
			best, next, found, furthest = r, stops, true, reached
		}
	}
	return best, next, found
}

// An error can be noticed late, so this many lines before it are suspects too.
const suspectLines = 4

// repairsNear lists what may mend the error noticed at an offset, the likelier and the smaller first.
func repairsNear(text, code []byte, stuck int) []repair {
	repairs := slices.Concat(quoteRepairs(text, code, stuck), templateRepairs(text, stuck))
	before := backOverBlanks(code, stuck)
	for _, mark := range []string{")", "]", "}", "(", "[", "{"} {
		if pair := strings.IndexByte("()[]{}", mark[0]); bytes.Count(code, []byte(mark)) < bytes.Count(code, []byte{"()[]{}"[pair^1]}) {
			repairs = append(repairs, inserting(before, mark))
			if stuck < len(code) && code[stuck] == "()[]{}"[pair^1] {
				repairs = append(repairs, repair{Span: Span{stuck, stuck + 1}, fill: ' '})
			}
		}
	}
	lines := []int{stuck}
	for len(lines) <= suspectLines {
		previous := backOverBlanks(code, lineAt(code, lines[len(lines)-1]).Start)
		if previous == 0 {
			break
		}
		lines = append(lines, previous)
	}
	// What surprises the parser at the start of a line was mostly left open on the line before.
	if len(lines) > 1 && stuck <= lineAt(code, stuck).Start {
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
			repairs = append(repairs, tokenRepairs(code, stuck)...)
		}
	}
	if statement := indentedBlock(code, stuck); statement.Start < statement.Stop {
		repairs = append(repairs, masking(statement))
	}
	seen := map[repair]bool{}
	return slices.DeleteFunc(repairs, func(r repair) bool {
		repeated := seen[r]
		seen[r] = true
		return repeated
	})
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

// How many quotes of a line, and how many ends for each, are tried.
const maxQuotes, maxEnds = 4, 4

// quoteRepairs masks each string that may be the one that lacks a quote, if the line at an offset has such a string.
func quoteRepairs(text, code []byte, offset int) (repairs []repair) {
	line := lineAt(text, offset)
	for _, quote := range []byte(`"'`) {
		if bytes.Count(code[line.Start:line.Stop], []byte{quote})%2 == 0 {
			continue
		}
		for at, tried := line.Start, 0; at < line.Stop && tried < maxQuotes; at++ {
			if text[at] == quote {
				repairs, tried = append(repairs, unpairedAt(text, line, at)...), tried+1
			}
		}
	}
	return repairs
}

// templateRepairs does the same for the last lines before an offset that have an odd number of backticks.
func templateRepairs(text []byte, offset int) (repairs []repair) {
	if bytes.Count(text, []byte("`"))%2 == 0 {
		return nil
	}
	for end, tried := lineAt(text, offset).Stop, 0; tried < maxQuotes; {
		at := bytes.LastIndexByte(text[:end], '`')
		if at < 0 {
			break
		}
		line := lineAt(text, at)
		if end = line.Start; bytes.Count(text[line.Start:line.Stop], []byte("`"))%2 == 1 {
			repairs, tried = append(append(repairs, unpairedAt(text, line, at)...), masking(line)), tried+1
		}
	}
	return repairs
}

// unpairedAt masks from a quote up to each mark that can follow a string, and back to each that can precede one.
func unpairedAt(text []byte, line Span, quote int) (repairs []repair) {
	for at := quote + 1; at <= line.Stop && len(repairs) < maxEnds; at++ {
		if at == line.Stop || strings.IndexByte(",;:)]", text[at]) >= 0 {
			repairs = append(repairs, masking(Span{quote, at}))
		}
	}
	for at, most := quote, len(repairs)+maxEnds/2; at >= line.Start && len(repairs) < most; at-- {
		if at == line.Start || strings.IndexByte(",=:([", text[at-1]) >= 0 {
			repairs = append(repairs, masking(Span{at, quote + 1}))
		}
	}
	return repairs
}

// indentedBlock spans the line at an offset, the lines indented under it, and the lines that close them.
func indentedBlock(code []byte, offset int) Span {
	indentAt := func(at int) int { return indentOf(code[bytes.LastIndexByte(code[:at], '\n')+1:]) }
	block := lineAt(code, offset)
	indent := indentAt(block.Start)
	for at := pastBlanks(code, block.Stop); at < len(code); at = pastBlanks(code, block.Stop) {
		if next := indentAt(at); next < indent || next == indent && strings.IndexByte(")]}", code[at]) < 0 {
			break
		}
		block.Stop = lineAt(code, at).Stop
	}
	if block.Stop > block.Start && code[block.Stop-1] == ',' {
		block.Stop--
	}
	return block
}

// partsOfLine lists parts of a skeleton's line at an offset, from small to large: the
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
