package analysis

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strconv"
)

//go:embed page.html
var pageSource string

// mark is a bar or a cell, whose Size is from 0 to 1.
type mark struct {
	Label string
	Count int
	Size  float64
}

type chart struct {
	Title string
	Marks []mark
}

func tenthLabel(bin int) string { return fmt.Sprintf("%.1f", float64(bin)/bins) }

func histogram(title string, counts []int, label func(int) string) chart {
	c := chart{Title: title}
	for bin, count := range counts {
		c.Marks = append(c.Marks, mark{label(bin), count, ratio(count, slices.Max(counts))})
	}
	return c
}

// heatMap lists its cells by rows, with the likest patches on top, on a logarithmic scale.
func heatMap(title string, counts [bins][bins]int) chart {
	c, most := chart{Title: title}, 1
	for _, column := range counts {
		most = max(most, slices.Max(column[:]))
	}
	for patch := bins - 1; patch >= 0; patch-- {
		for bug := range bins {
			label, count := fmt.Sprintf("bugs from %s, patches from %s", tenthLabel(bug), tenthLabel(patch)), counts[bug][patch]
			c.Marks = append(c.Marks, mark{label, count, math.Log1p(float64(count)) / math.Log1p(float64(most))})
		}
	}
	return c
}

// WriteHTML writes the report as one page that needs no other file.
func (r *Report) WriteHTML(w io.Writer, title string) error {
	distanceLabel := func(bin int) string {
		if bin == len(r.Similarity.Distances)-1 {
			return strconv.Itoa(bin+1) + "+"
		}
		return strconv.Itoa(bin + 1)
	}
	return template.Must(template.New("page").Parse(pageSource)).Execute(w, map[string]any{
		"Title": title, "Report": r, "Tables": r.tables(),
		"Histograms": []chart{
			histogram("Edit distance, in tokens", r.Similarity.Distances[:], distanceLabel),
			histogram("Jaccard similarity, from", r.Similarity.Jaccards[:], tenthLabel),
			histogram("BLEU-4, from", r.Similarity.BLEUs[:], tenthLabel),
		},
		"HeatMaps": []chart{heatMap("BLEU-4", r.Nearest.BLEUs), heatMap("Jaccard similarity of 1- to 4-grams", r.Nearest.Jaccards)},
	})
}
