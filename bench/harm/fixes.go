package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data"
)

// countRefused reviews each true fix as if a model had proposed it. It leaves out mined hunks,
// since one part of a larger change, such as the renaming of a declaration, does break its file.
func countRefused(pairs []data.Pair, list bool, out io.Writer) {
	reasons := map[string]int{}
	var reviewed, refused, neutral, repairs, assuming int
	for _, pair := range pairs {
		buggy, line, err := locate(pair)
		if err != nil || strings.Contains(pair.Filter, "hunks") {
			continue
		}
		fixed, err := buggy.Reparse([]byte(pair.Fixed))
		if err != nil {
			continue
		}
		reviewed++
		verdict := buggy.Tree.Review(fixed.Tree)
		switch harm := cmp.Or(buggy.Tree.CheckLanguage(), verdict.Harm); {
		case harm != nil:
			reason, _, _ := strings.Cut(harm.Error(), ": ")
			reasons[reason]++
			if refused++; list {
				fmt.Fprintf(out, "%s: %v\n- %s\n+ %s\n", pair.ID, harm, lineOf(buggy, line), lineOf(fixed, line))
			}
		case verdict.AssumesName:
			assuming++
		case verdict.Neutral:
			neutral++
		case verdict.Repairs:
			repairs++
		}
	}
	fmt.Fprintf(out, "Of %d true fixes, %d repair a defect, %d are neutral, %d assume a name from another file, and %d (%.1f%%) are refused:\n",
		reviewed, repairs, neutral, assuming, refused, percent(refused, reviewed))
	for _, reason := range slices.SortedFunc(maps.Keys(reasons), func(a, b string) int { return cmp.Or(reasons[b]-reasons[a], cmp.Compare(a, b)) }) {
		fmt.Fprintf(out, "%6d  %s\n", reasons[reason], reason)
	}
}

func lineOf(source *data.Source, line int) string {
	start, stop, _ := source.Tree.LineSpan(line) // empty if the fix removed the last line
	return strings.TrimSpace(string(source.Tree.Source[start:stop]))
}
