package report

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

// The plot's size in the page's SVG, and the most points that one curve needs there.
const plotWidth, plotHeight, mostPoints = 320, 180, 160

// colours are Okabe and Ito's, which colour-blind readers can tell apart. Further runs are dashed.
var colours = []string{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999"}

type point struct{ X, Y float64 }

type style struct {
	Name, Colour string
	Dashes       int
}

type curve struct {
	style
	Points []point
}

type tick struct {
	At    float64
	Label string
}

type chart struct {
	Title  string
	Curves []curve
	Xs, Ys []tick
}

type row struct {
	style
	Cells []string
}

// series averages runs of neighbours, where there are too many to draw.
func (r run) series(m measure) (points []point) {
	var all []point
	for _, line := range r.lines {
		if value, has := line[m.field]; has && m.percent {
			all = append(all, point{line["step"], 100 * value})
		} else if has {
			all = append(all, point{line["step"], value})
		}
	}
	for group := range slices.Chunk(all, 1+len(all)/mostPoints) {
		mean := point{X: group[len(group)-1].X}
		for _, p := range group {
			mean.Y += p.Y / float64(len(group))
		}
		points = append(points, mean)
	}
	return points
}

func label(value float64) string {
	if value >= 1000 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}

// axis runs from 0 to a round number that is at least `most`.
func axis(most, length float64) (ticks []tick, scale float64) {
	if most <= 0 {
		most = 1
	}
	unit := math.Pow(10, math.Floor(math.Log10(most/5)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if 5*factor*unit >= most {
			unit *= factor
			break
		}
	}
	count := math.Ceil(most / unit)
	for i := 0.0; i <= count; i++ {
		ticks = append(ticks, tick{length * i / count, label(i * unit)})
	}
	return ticks, length / (count * unit)
}

func newChart(title string, curves []curve) chart {
	var most, scale point
	for _, c := range curves {
		for _, p := range c.Points {
			most = point{max(most.X, p.X), max(most.Y, p.Y)}
		}
	}
	c := chart{Title: title, Curves: curves}
	c.Xs, scale.X = axis(most.X, plotWidth)
	c.Ys, scale.Y = axis(most.Y, -plotHeight)
	for _, c := range curves {
		for i, p := range c.Points {
			c.Points[i] = point{math.Round(10*p.X*scale.X) / 10, math.Round(10*p.Y*scale.Y) / 10}
		}
	}
	return c
}

// WriteHTML writes one page that needs no other file.
func (r *Report) WriteHTML(w io.Writer) error {
	var charts []chart
	rows := make([]row, len(r.runs))
	for i, run := range r.runs {
		rows[i] = row{style{run.name, colours[i%len(colours)], 3 * (i / len(colours))}, []string{fmt.Sprintf("%.0f", run.lines[len(run.lines)-1]["step"])}}
	}
	for _, m := range measures {
		var curves []curve
		last := slices.Repeat([]string{"–"}, len(r.runs))
		for i, run := range r.runs {
			if points := run.series(m); len(points) > 0 {
				curves, last[i] = append(curves, curve{rows[i].style, points}), label(points[len(points)-1].Y)
			}
		}
		if len(curves) > 0 {
			charts = append(charts, newChart(m.title, curves))
			for i := range rows {
				rows[i].Cells = append(rows[i].Cells, last[i])
			}
		}
	}
	return template.Must(template.New("page").Parse(pageSource)).Execute(w, map[string]any{"Rows": rows, "Charts": charts, "Width": plotWidth})
}
