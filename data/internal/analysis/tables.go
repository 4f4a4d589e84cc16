package analysis

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/tanto-repair/tanto/data/stats"
)

// table has rows of a measure, its value, and the paper's.
type table struct {
	Title string
	Rows  [][3]string
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// percentOf is for the share of a group that may be empty.
func percentOf(hasMembers bool, share float64) string {
	if !hasMembers {
		return "no cases"
	}
	return percent(share)
}

func (r *Report) tables() (tables []table) {
	if r.Changes > 0 {
		tables = r.lineTables()
	}
	if c := r.Contexts; c.Slices > 0 {
		both := func(mean, median float64) string { return fmt.Sprintf("%.0f, %.0f", mean, median) }
		tables = append(tables, table{fmt.Sprintf("Slices of %d one-node fixes, beside Katana's", c.Slices), [][3]string{
			{"Lines of the file: mean, median", both(c.Lines.File.Mean, c.Lines.File.Median), "39, 33"},
			{"Lines of the slice", both(c.Lines.Slice.Mean, c.Lines.Slice.Median), "15, 9"},
			{"Tokens of the file", both(c.Tokens.File.Mean, c.Tokens.File.Median), ""},
			{"Tokens of the slice", both(c.Tokens.Slice.Mean, c.Tokens.Slice.Median), "132, 84"},
			{"The line is in a branch, loop or try", percent(c.Guarded), "27%"},
			{"The slice has a branch, loop or try", percent(c.Controlled), ""},
		}})
	}
	return tables
}

func (r *Report) lineTables() []table {
	unseen := func(u stats.Unseen, paper ...string) [][3]string {
		return [][3]string{
			{"The line", percent(u.Line), paper[0]}, {"10 lines around it", percent(u.Lines10), paper[1]},
			{"20 lines around it", percent(u.Lines20), paper[2]}, {"The file", percent(u.File), paper[3]},
		}
	}
	s := r.Similarity
	nearest := table{Title: fmt.Sprintf("Similar bugs with similar patches (BLEU ≥ 0.5), for %d held-out bugs and their 3 nearest of %d", r.Nearest.HeldOut, r.Nearest.Among)}
	for i, paper := range []string{"34.0%", "37.7%", "45.8%", "53.9%", "50.9%"} {
		given := r.Nearest.Given[i]
		label := fmt.Sprintf("Bugs' BLEU ≥ %g (n = %d)", given.AtLeast, given.Neighbours)
		nearest.Rows = append(nearest.Rows, [3]string{label, percentOf(given.Neighbours > 0, given.LikePatches), paper})
	}
	return []table{
		{"Patches with unseen tokens, by context", unseen(r.Unseen, "89.5%", "73.0%", "68.7%", "49.5%")},
		{"Patches with unseen BPE pieces, by context", unseen(r.UnseenBPE, "86.2%", "64.2%", "59.9%", "38.6%")},
		{"Similarity of a patch to its bug", [][3]string{
			{"Mean edit distance, in tokens", fmt.Sprintf("%.2f", s.MeanDistance), "3.29"},
			{"Distance 1", percent(s.Distance1), "51.1%"},
			{"Distance 2 or less", percent(s.Distance2), "63.6%"},
			{"Mean Jaccard similarity", fmt.Sprintf("%.2f", s.MeanJaccard), "0.76"},
			{"Mean BLEU-4", fmt.Sprintf("%.2f", s.MeanBLEU), "0.61"},
		}},
		{"Patches with the bug's sequence of token types", [][3]string{
			{"All", percent(r.SameTypes.All), "52.4%"},
			{"Those with new tokens", percentOf(r.Unseen.Line > 0, r.SameTypes.With), "56.2%"},
			{"Those without", percentOf(r.Unseen.Line < 1, r.SameTypes.Without), "20.6%"},
		}},
		nearest,
	}
}

// String gives the tables, for people.
func (r *Report) String() string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	fmt.Fprintf(columns, "%d pairs, of which %d rewrite one line.\n", r.Pairs, r.Changes)
	for _, t := range r.tables() {
		fmt.Fprintf(columns, "\n%s\n%38s\there\tpaper\n", t.Title, "")
		for _, row := range t.Rows {
			fmt.Fprintf(columns, "  %s\t%s\t%s\n", row[0], row[1], row[2])
		}
	}
	_ = columns.Flush() // a strings.Builder takes everything
	return text.String()
}
