package position

import (
	"strings"
	"testing"
)

func TestColumnsCountUTF16AndLinesEndThreeWays(t *testing.T) {
	const text = "é🎉a\r\nb\rc\n\n世d"
	for mark, want := range map[string]Position{"a": {0, 3}, "b": {1, 0}, "c": {2, 0}, "世": {4, 0}, "d": {4, 1}} {
		offset := strings.Index(text, mark)
		if got := Of(text, offset); got != want {
			t.Errorf("%s is at %v, want %v", mark, got, want)
		}
		if start, found := LineStart(text, want.Line); !found || Of(text, start) != (Position{want.Line, 0}) {
			t.Errorf("line %d starts at %d (%v)", want.Line, start, found)
		}
	}
	for _, line := range []int{-1, 5} {
		if _, found := LineStart(text, line); found {
			t.Errorf("found line %d", line)
		}
	}
}
