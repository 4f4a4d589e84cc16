package recovery

import (
	"bytes"
	"slices"
	"sort"
)

// masked is a masked copy of the source. Methods return a changed copy.
type masked struct {
	text  []byte
	added []int // offsets in text of the bytes that the source lacks, ascending
}

type insertion struct {
	at   int
	text string
}

// inSource is the offset in the source of an offset in the masked copy.
func (d masked) inSource(offset int) int { return offset - sort.SearchInts(d.added, offset) }

func (d masked) spanInSource(span Span) Span {
	return Span{d.inSource(span.Start), d.inSource(span.Stop)}
}

func (d masked) clone() masked { return masked{bytes.Clone(d.text), d.added} }

func (d masked) filling(span Span, with byte) masked {
	d = d.clone()
	fill(d.text, span.Start, span.Stop, with)
	return d
}

func (d masked) inserting(insertions ...insertion) masked {
	slices.SortStableFunc(insertions, func(a, b insertion) int { return a.at - b.at })
	next, from, old := masked{text: make([]byte, 0, len(d.text)+len(insertions))}, 0, d.added
	for _, in := range append(insertions, insertion{at: len(d.text)}) {
		for ; len(old) > 0 && old[0] < in.at; old = old[1:] {
			next.added = append(next.added, old[0]+len(next.text)-from)
		}
		next.text, from = append(next.text, d.text[from:in.at]...), in.at
		for i := range len(in.text) {
			next.added = append(next.added, len(next.text)+i)
		}
		next.text = append(next.text, in.text...)
	}
	return next
}

func fill(text []byte, start, stop int, with byte) {
	for i := start; i < stop; i++ {
		text[i] = with
	}
}

// lineAt is the line around an offset, without the blanks at its ends.
func lineAt(text []byte, offset int) Span {
	start := bytes.LastIndexByte(text[:offset], '\n') + 1
	line, _, _ := bytes.Cut(text[start:], []byte("\n"))
	line = bytes.TrimRight(line, " \t\r")
	return Span{start + len(line) - len(bytes.TrimLeft(line, " \t"+byteOrderMark)), start + len(line)}
}

// A window on a longer line, such as a minified one, is cut at this many bytes a line.
const maxWindowLineBytes = 256

// linesAround widens a span to whole lines, and by so many more lines on either side.
func linesAround(text []byte, span Span, lines int) Span {
	for range lines + 1 {
		from, to := max(0, span.Start-maxWindowLineBytes), min(len(text), span.Stop+maxWindowLineBytes)
		span.Start = from + max(0, bytes.LastIndexByte(text[from:span.Start], '\n'))
		line, _, _ := bytes.Cut(text[span.Stop:to], []byte("\n"))
		span.Stop = min(to, span.Stop+len(line)+1)
	}
	return span
}

const blanks = " \t\r\n"

// backOverBlanks and pastBlanks move an offset to the nearest text before and after it.
func backOverBlanks(text []byte, offset int) int { return len(bytes.TrimRight(text[:offset], blanks)) }

func pastBlanks(text []byte, offset int) int {
	return len(text) - len(bytes.TrimLeft(text[offset:], blanks))
}
