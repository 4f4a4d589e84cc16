package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/tanto-repair/tanto/data"
)

// reviewedFixes counts true fixes by what the checks say of them.
type reviewedFixes struct {
	Fixes   int `json:"fixes"`
	Repairs int `json:"repairs"`
	Neutral int `json:"neutral"`
	// AssumeName counts those that use a name from another file.
	AssumeName int            `json:"assume_name"`
	Refused    int            `json:"refused"`
	Reasons    map[string]int `json:"reasons"`
}

// countRefused reviews each true fix as if a model had proposed it. It leaves out mined hunks,
// since one part of a larger change, such as the renaming of a declaration, does break its file.
func countRefused(pairs []data.Pair, listing io.Writer) reviewedFixes {
	counts := reviewedFixes{Reasons: map[string]int{}}
	for _, pair := range pairs {
		buggy, line, err := locate(pair)
		if err != nil || strings.Contains(pair.Filter, "hunks") {
			continue
		}
		fixed, err := buggy.Reparse([]byte(pair.Fixed))
		if err != nil {
			continue
		}
		counts.Fixes++
		verdict := buggy.Review(fixed)
		switch harm := cmp.Or(buggy.Tree.CheckLanguage(), verdict.Harm); {
		case harm != nil:
			reason, _, _ := strings.Cut(harm.Error(), ": ")
			counts.Refused++
			counts.Reasons[reason]++
			fmt.Fprintf(listing, "%s: %v\n- %s\n+ %s\n", pair.ID, harm, lineOf(buggy, line), lineOf(fixed, line))
		case verdict.AssumesName:
			counts.AssumeName++
		case verdict.Neutral:
			counts.Neutral++
		case verdict.Repairs:
			counts.Repairs++
		}
	}
	return counts
}

func lineOf(source *data.Source, line int) string {
	start, stop, _ := source.Tree.LineSpan(line) // empty if the fix removed the last line
	return strings.TrimSpace(string(source.Tree.Source[start:stop]))
}
