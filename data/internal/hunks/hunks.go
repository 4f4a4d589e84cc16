package hunks

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// span is the bytes from start up to stop.
type span struct{ start, stop int }

// hunk is a run of whole lines, and the run that replaces it.
type hunk struct {
	old, new           span
	oldLines, newLines int
	// isolated is set where a line with a letter separates it from the hunks on either side.
	// A blank line or a lone brace often matches by chance.
	isolated bool
}

func (h hunk) oneLine() bool { return max(h.oldLines, h.newLines) == 1 }

// CommonEnds returns the lengths of the longest common prefix of two sources, and
// of the longest common suffix of the rest.
func CommonEnds[S string | []byte](a, b S) (prefix, suffix int) {
	const block = 64
	limit := min(len(a), len(b))
	for prefix+block <= limit && string(a[prefix:prefix+block]) == string(b[prefix:prefix+block]) {
		prefix += block
	}
	for prefix < limit && a[prefix] == b[prefix] {
		prefix++
	}
	limit -= prefix
	for suffix+block <= limit && string(a[len(a)-suffix-block:len(a)-suffix]) == string(b[len(b)-suffix-block:len(b)-suffix]) {
		suffix += block
	}
	for suffix < limit && a[len(a)-1-suffix] == b[len(b)-1-suffix] {
		suffix++
	}
	return prefix, suffix
}

// changedLines is one hunk from the first line that differs to the last.
func changedLines(buggy, fixed []byte) hunk {
	prefix, _ := CommonEnds(buggy, fixed)
	start := bytes.LastIndexByte(buggy[:prefix], '\n') + 1
	_, suffix := CommonEnds(buggy[start:], fixed[start:])
	// CommonEnds keeps the suffix out of the common start of the first line, which the suffix may in fact cover.
	for suffix < min(len(buggy), len(fixed))-start && buggy[len(buggy)-1-suffix] == fixed[len(fixed)-1-suffix] {
		suffix++
	}
	startsLine := func(source []byte) bool { return len(source)-suffix == start || source[len(source)-suffix-1] == '\n' }
	if !startsLine(buggy) || !startsLine(fixed) {
		_, wholeLines, _ := bytes.Cut(buggy[len(buggy)-suffix:], []byte("\n"))
		suffix = len(wholeLines)
	}
	h := hunk{old: span{start, len(buggy) - suffix}, new: span{start, len(fixed) - suffix}, isolated: true}
	h.oldLines, h.newLines = countLines(buggy[start:h.old.stop]), countLines(fixed[start:h.new.stop])
	return h
}

func countLines(source []byte) int {
	if len(source) == 0 {
		return 0
	}
	return bytes.Count(source[:len(source)-1], []byte("\n")) + 1
}

// split finds the hunks within a larger one.
func (h hunk) split(buggy, fixed []byte) []hunk {
	ours, ourStarts := splitLines(buggy, h.old)
	theirs, theirStarts := splitLines(fixed, h.new)
	var hunks []hunk
	for _, d := range lcs.DiffLines(ours, theirs) {
		next := hunk{
			old: span{ourStarts[d.Start], ourStarts[d.End]}, new: span{theirStarts[d.ReplStart], theirStarts[d.ReplEnd]},
			oldLines: d.End - d.Start, newLines: d.ReplEnd - d.ReplStart, isolated: true,
		}
		if last := len(hunks) - 1; last >= 0 && !bytes.ContainsFunc(buggy[hunks[last].old.stop:next.old.start], unicode.IsLetter) {
			hunks[last].isolated, next.isolated = false, false
		}
		hunks = append(hunks, next)
	}
	return hunks
}

// splitLines returns the lines of a span, and their offsets followed by the span's end.
func splitLines(source []byte, s span) (lines []string, starts []int) {
	lines = slices.AppendSeq(make([]string, 0, countLines(source[s.start:s.stop])), strings.Lines(string(source[s.start:s.stop])))
	starts = append(make([]int, 0, len(lines)+1), s.start)
	for i, line := range lines {
		starts = append(starts, starts[i]+len(line))
	}
	return lines, starts
}
