package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/tanto-repair/tanto/data/chart"
)

//go:embed page.html
var pageSource string

// absent stands for a value that a run does not have.
const absent = "–"

// column has a cell for each run.
type column struct {
	Title string
	Cells []string
}

func (r *Report) column(title string, cell func(run) string) column {
	c := column{Title: title}
	for _, run := range r.runs {
		c.Cells = append(c.Cells, cell(run))
	}
	return c
}

func (r run) points(m measure) (points []chart.Point) {
	for _, line := range r.lines {
		if value, has := line[m.field]; has && m.percent {
			points = append(points, chart.Point{X: line["step"], Y: 100 * value})
		} else if has {
			points = append(points, chart.Point{X: line["step"], Y: value})
		}
	}
	return points
}

// thin averages neighbouring points, where there are too many to draw. The last point stays as it is.
func thin(all []chart.Point) (points []chart.Point) {
	const mostPoints = 160
	last := len(all) - 1
	for group := range slices.Chunk(all[:last], 1+last/mostPoints) {
		var mean chart.Point
		for _, p := range group {
			mean.X += p.X / float64(len(group))
			mean.Y += p.Y / float64(len(group))
		}
		points = append(points, mean)
	}
	return append(points, all[last])
}

func (r run) lastValue(m measure) string {
	points := r.points(m)
	if len(points) == 0 {
		return absent
	}
	value := points[len(points)-1].Y
	if value >= 1000 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.4g", value)
}

// WriteHTML writes one page that needs no other file.
func (r *Report) WriteHTML(w io.Writer) error {
	var charts []template.HTML
	results := []column{r.column("Steps", func(run run) string { return fmt.Sprintf("%.0f", run.lines[len(run.lines)-1]["step"]) })}
	for _, m := range measures {
		var curves []chart.Curve
		for i, run := range r.runs {
			if points := run.points(m); len(points) > 0 {
				curves = append(curves, chart.Curve{Name: run.name, Style: i, Points: thin(points)})
			}
		}
		if len(curves) == 0 {
			continue
		}
		charts = append(charts, chart.Figure{Title: m.title, X: "step"}.Lines(curves))
		if m.field == "lr" { // the rate at the end of a schedule says nothing of the run
			results = append(results, r.column("Learning rate, as set", func(run run) string { return run.setting("lr") }))
		} else {
			results = append(results, r.column(m.title, func(run run) string { return run.lastValue(m) }))
		}
	}
	type legend struct {
		Swatch                template.HTML
		Name, Folder, Problem string
	}
	var legends []legend
	for i, run := range r.runs {
		legends = append(legends, legend{chart.Swatch(i), run.name, run.folder, run.problem})
	}
	differing, shared := r.settings()
	return template.Must(template.New("page").Parse(pageSource)).Execute(w, map[string]any{
		"Runs": legends, "Results": results, "Differing": differing, "Shared": shared, "Charts": charts,
	})
}
