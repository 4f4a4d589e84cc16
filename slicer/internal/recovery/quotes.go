package recovery

import (
	"bytes"
	"strings"
)

// How many quotes of a line, and how many ends for each, are tried.
const maxQuotes, maxEnds = 4, 4

// quoteRepairs closes each string that may be the one that lacks a quote, if the line at an offset has such a string.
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

// How many lines with backticks are searched for a template that was left open.
const maxTemplateLines = 16

// templateRepairs does the same for the lines before an offset on which a template or a substitution stays open.
func templateRepairs(text []byte, offset int) (repairs []repair) {
	count := func(span Span, mark string) int { return bytes.Count(text[span.Start:span.Stop], []byte(mark)) }
	unpaired, end := count(Span{0, len(text)}, "`")%2 == 1, lineAt(text, offset).Stop
	for range maxTemplateLines {
		last := bytes.LastIndexByte(text[:end], '`')
		if last < 0 || len(repairs) > maxQuotes*maxEnds {
			break
		}
		line := lineAt(text, last)
		quoted := Span{line.Start + bytes.IndexByte(text[line.Start:], '`'), last + 1}
		if end = line.Start; count(line, "`")%2 == 0 && count(quoted, "${") > count(quoted, "}") {
			repairs = append(repairs, masking(quoted))
		} else if unpaired && count(line, "`")%2 == 1 {
			repairs = append(append(repairs, unpairedAt(text, line, last)...), masking(line))
		}
	}
	return repairs
}

// unpairedAt ends a string at each mark that can follow one, and masks it back to each that can precede one.
func unpairedAt(text []byte, line Span, quote int) (repairs []repair) {
	for at := quote + 1; at <= line.Stop && len(repairs) < maxEnds; at++ {
		if at == line.Stop || strings.IndexByte(",;:)]", text[at]) >= 0 {
			repairs = append(repairs, repair{Span: Span{quote, at}, text: string(text[quote])})
		}
	}
	for at, most := quote, len(repairs)+maxEnds/2; at >= line.Start && len(repairs) < most; at-- {
		if at == line.Start || strings.IndexByte(",=:([", text[at-1]) >= 0 {
			repairs = append(repairs, masking(Span{at, quote + 1}))
		}
	}
	return repairs
}
