package analysis

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"

	"github.com/tanto-repair/tanto/data/chart"
)

//go:embed page.html
var pageSource string

func (r *Report) histograms() []template.HTML {
	s := r.Similarity
	distances := []string{0: "1", 4: "5", 9: "10", 14: "15", 19: "20+"}
	var tenths []string
	for edge := range bins + 1 {
		tenths = append(tenths, fmt.Sprint(float64(edge)/bins))
	}
	return []template.HTML{
		chart.Figure{Title: "Edit distance", X: "tokens changed", Y: "patches"}.Histogram(s.Distances[:], distances),
		chart.Figure{Title: "Jaccard similarity", X: "similarity of the patch to its bug", Y: "patches"}.Histogram(s.Jaccards[:], tenths),
		chart.Figure{Title: "BLEU-4", X: "similarity of the patch to its bug", Y: "patches"}.Histogram(s.BLEUs[:], tenths),
	}
}

func heatMap(title string, counts [bins][bins]int) template.HTML {
	var columns [][]int
	for _, column := range counts {
		columns = append(columns, column[:])
	}
	return chart.Figure{Title: title, X: "similarity of the two bugs", Y: "similarity of their patches"}.HeatMap(columns)
}

// WriteHTML writes the report as one page that needs no other file.
func (r *Report) WriteHTML(w io.Writer, title string) error {
	var heatMaps []template.HTML
	if r.Nearest.Jaccards != [bins][bins]int{} {
		heatMaps = []template.HTML{heatMap("BLEU-4", r.Nearest.BLEUs), heatMap("Jaccard similarity of 1- to 4-grams", r.Nearest.Jaccards)}
	}
	return template.Must(template.New("page").Parse(pageSource)).Execute(w, map[string]any{
		"Title": title, "Report": r, "Tables": r.tables(), "Histograms": r.histograms(), "HeatMaps": heatMaps,
	})
}
