package cli

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/tanto-repair/tanto/slicer"
)

// lineList is a flag that gathers lines and ranges of lines, such as 3,8-10.
type lineList []lineRange

type lineRange struct{ first, last int }

func (l *lineList) Set(text string) error {
	for part := range strings.SplitSeq(text, ",") {
		first, last, isRange := strings.Cut(part, "-")
		if !isRange || first == "" { // a negative number is refused later, as out of range
			first, last = part, part
		}
		from, firstErr := strconv.Atoi(strings.TrimSpace(first))
		to, lastErr := strconv.Atoi(strings.TrimSpace(last))
		if firstErr != nil || lastErr != nil || from > to {
			return errors.New("give line numbers or rising ranges, such as 3,8-10")
		}
		*l = append(*l, lineRange{from, to})
	}
	return nil
}

func (l *lineList) String() string { return "" }

func (l *lineList) Type() string { return "lines" }

func (l lineList) several() bool { return len(l) > 1 || l[0].first < l[0].last }

// in lists the lines, once it is known that the tree has them.
func (l lineList) in(tree *slicer.Tree) ([]int, error) {
	var lines []int
	for _, r := range l {
		for _, end := range []int{r.first, r.last} {
			if _, _, err := tree.LineSpan(end); err != nil {
				return nil, err
			}
		}
		for line := r.first; line <= r.last; line++ {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines), nil
}
