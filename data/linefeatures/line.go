package linefeatures

import "github.com/tanto-repair/tanto/data"

// Line is a line and its surroundings, in the words of [data.Code.Words].
type Line struct {
	ID string
	// Buggy and Fixed are the line before and after its change.
	Buggy, Fixed []string
	// Above and Below each have up to half a window of words. An empty word ends each of their lines.
	Above, Below []string
}

// NewLine returns a line of a source, without an ID or a fix.
func NewLine(code data.Code, line, window int) Line {
	above, below := surroundingsOf(code, line, window, everyLine).nearest(window)
	return Line{Buggy: code.Words(line), Above: above, Below: below}
}

func (r *lineRow) words() Line {
	return Line{ID: r.id, Buggy: splitWords(r.before), Fixed: splitWords(r.after)}
}

// nearest gives the same words from the surroundings of any window that is at least as large, so it does not matter which was stored.
func (s surroundings) nearest(window int) (above, below []string) {
	return lastOf(s.above, window/2), firstOf(s.below, window/2)
}
