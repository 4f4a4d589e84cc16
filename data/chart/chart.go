// Package chart draws the figures of Tanto's pages and benchmarks: curves, histograms, heat maps and bars.
// They are SVG, and need no script or style sheet.
package chart

import (
	"fmt"
	"html"
	"html/template"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Figure has a chart's title, and the names of its axes.
type Figure struct{ Title, X, Y string }

// Point is a point of a curve. Both axes start at 0, and X counts something, such as steps.
type Point struct{ X, Y float64 }

// Curve is a named line. Curves with the same Style look alike in every chart.
type Curve struct {
	Name   string
	Style  int
	Points []Point
}

// colours are Okabe and Ito's, which colour-blind readers can tell apart. Further styles are dashed.
var colours = []string{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999"}

func stroke(style int) string {
	return fmt.Sprintf(`stroke="%s" stroke-dasharray="%d"`, colours[style%len(colours)], 3*(style/len(colours)))
}

// Swatch draws a short line in a curve's style, for a legend.
func Swatch(style int) template.HTML {
	return template.HTML(`<svg width="22" height="10"><path d="M0 5h22" stroke-width="3" ` + stroke(style) + `/></svg>`)
}

// Lines draws curves on common axes.
func (f Figure) Lines(curves []Curve) template.HTML {
	const fewPoints = 20 // so few are marked, since one alone draws no line
	var most Point
	for _, c := range curves {
		for _, p := range c.Points {
			most = Point{max(most.X, p.X), max(most.Y, p.Y)}
		}
	}
	p := &plot{height: 180}
	x, y := p.xAxis(ticks(most.X, 1)), p.yAxis(ticks(most.Y, 0))
	for _, c := range curves {
		p.printf(`<g><title>%s</title><polyline fill="none" stroke-width="1.6" stroke-linejoin="round" %s points="`, html.EscapeString(c.Name), stroke(c.Style))
		for _, point := range c.Points {
			p.printf("%.1f,%.1f ", x*point.X, y*point.Y)
		}
		p.printf(`"/>`)
		if len(c.Points) < fewPoints {
			for _, point := range c.Points {
				p.printf(`<circle cx="%.1f" cy="%.1f" r="2" fill="%s"/>`, x*point.X, y*point.Y, colours[c.Style%len(colours)])
			}
		}
		p.printf("</g>\n")
	}
	return p.figure(f)
}

// Histogram draws a bar for each count. With a label for each bar, the labels stand under
// the bars. With one label more, they stand at the bars' edges.
func (f Figure) Histogram(counts []int, labels []string) template.HTML {
	p := &plot{height: 180}
	y, pitch := p.yAxis(ticks(float64(slices.Max(counts)), 1)), width/float64(len(counts))
	for i, count := range counts {
		p.printf(`<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s"><title>%d</title></rect>`+"\n",
			float64(i)*pitch+0.5, y*float64(count), pitch-1, -y*float64(count), colours[0], count)
	}
	offset := pitch / 2
	if len(labels) > len(counts) {
		offset = 0
	}
	for i, label := range labels {
		p.text(float64(i)*pitch+offset, tickRow, "middle", label)
	}
	return p.figure(f)
}

// HeatMap draws counts[x][y] in a square whose sides run from 0 to 1. The colour is on a logarithmic scale.
func (f Figure) HeatMap(counts [][]int) template.HTML {
	p, most, side := &plot{height: width}, 1, width/float64(len(counts))
	p.xAxis(ticks(1, 0))
	p.yAxis(ticks(1, 0))
	for _, column := range counts {
		most = max(most, slices.Max(column))
	}
	for i, column := range counts {
		for j, count := range column {
			if count > 0 {
				x, y := float64(i)*side, -float64(j+1)*side
				p.printf(`<rect x="%.1f" y="%.1f" width="%.1[3]f" height="%.1[3]f" fill="%s" fill-opacity="%.3f"/>`,
					x, y, side, colours[4], math.Log1p(float64(count))/math.Log1p(float64(most)))
				p.text(x+side/2, y+side/2, "middle", strconv.Itoa(count))
			}
		}
	}
	return p.figure(f)
}

// The width of every plot, and the distance of the x axis's labels below it.
const width, tickRow = 320.0, 11

// plot collects SVG elements. Its origin is the lower left corner of the axes, so y is negative inside them.
type plot struct {
	height   float64
	elements strings.Builder
}

func (p *plot) printf(format string, values ...any) { fmt.Fprintf(&p.elements, format, values...) }

func (p *plot) text(x, y float64, anchor, text string) {
	p.printf(`<text x="%.1f" y="%.1f" dy="3.5" text-anchor="%s">%s</text>`+"\n", x, y, anchor, html.EscapeString(text))
}

// ticks runs from 0 to a round number that is at least most, in up to five steps of at least minStep.
func ticks(most, minStep float64) (values []float64) {
	if most <= 0 {
		most = 1
	}
	power := math.Pow(10, math.Floor(math.Log10(most/5)))
	step := 10 * power
	for _, factor := range []float64{5, 2, 1} {
		if 5*factor*power >= most {
			step = factor * power
		}
	}
	step = max(step, minStep)
	for i := range int(math.Ceil(most/step-1e-9)) + 1 {
		values = append(values, float64(i)*step)
	}
	return values
}

func tickLabel(value float64) string {
	switch {
	case value >= 1e6:
		return fmt.Sprintf("%.3gM", value/1e6)
	case value >= 1e3:
		return fmt.Sprintf("%.3gk", value/1e3)
	}
	return fmt.Sprintf("%.4g", value)
}

// xAxis labels the ticks, and returns the factor from a value to its coordinate.
func (p *plot) xAxis(ticks []float64) float64 {
	scale := width / ticks[len(ticks)-1]
	for _, value := range ticks {
		p.text(scale*value, tickRow, "middle", tickLabel(value))
	}
	return scale
}

// yAxis is like xAxis, and also draws the grid.
func (p *plot) yAxis(ticks []float64) float64 {
	scale := -p.height / ticks[len(ticks)-1]
	for _, value := range ticks {
		p.printf(`<path d="M0 %.1fh%g" stroke="#dde2e8"/>`, scale*value, width)
		p.text(-5, scale*value, "end", tickLabel(value))
	}
	return scale
}

func (p *plot) figure(f Figure) template.HTML {
	const left, top, right, bottom = 58, 10, 16, 36
	p.printf(`<path d="M0 %gV0H%g" fill="none" stroke="#5a6470"/>`, -p.height, width)
	p.text(width/2, bottom-9, "middle", f.X)
	p.printf(`<g transform="rotate(-90)">`)
	p.text(p.height/2, 8-left, "middle", f.Y)
	return template.HTML(fmt.Sprintf(`<figure><figcaption>%[1]s</figcaption>
<svg viewBox="%d %g %g %g" role="img" aria-label="%[1]s" font-size="10" fill="#39424e">
%[6]s</g></svg></figure>`, html.EscapeString(f.Title), -left, -p.height-top, left+width+right, top+p.height+bottom, p.elements.String()))
}
