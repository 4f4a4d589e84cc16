package main

import (
	"fmt"
	"html"
	"strings"
)

// The chart's layout, in pixels.
const (
	chartWidth, margin    = 760, 20
	barsLeft, longestBar  = 170, 400
	barHeight, barPitch   = 15, 18
	groupGap, headingRoom = 12, 48
)

var colours = map[string]string{tanto: "#0b6bcb", pytorch: "#e8833a", gorgonia: "#9aa3ad"}

// chart draws training speed as SVG bars, with a panel for each device and precision.
// It leaves out an emulated precision, in which nobody would train.
func (r *results) chart() string {
	var body strings.Builder
	label := func(x, y float64, style, text string) {
		fmt.Fprintf(&body, `<text x="%.0f" y="%.0f" %s>%s</text>`+"\n", x, y, style, html.EscapeString(text))
	}
	y := float64(margin)
	for _, rows := range r.sections() {
		if rows[0].Task != training || rows[0].Emulated {
			continue
		}
		label(margin, y+12, `font-size="16" font-weight="bold"`, rows[0].title()+": nodes a second")
		label(margin, y+31, `fill="#59636e"`, r.hardware(rows[0].Device)+". PyTorch in its fastest mode; longer is better.")
		y += headingRoom
		most := 0.0
		for _, row := range rows {
			for _, m := range row.bars() {
				most = max(most, m.NodesPerSecond)
			}
		}
		for _, row := range rows {
			label(margin, y+12, `fill="#59636e"`, fmt.Sprintf("%s, batch %d", row.Data, row.Batch))
			for _, m := range row.bars() {
				length := longestBar * m.NodesPerSecond / most
				fmt.Fprintf(&body, `<rect x="%d" y="%.0f" width="%.1f" height="%d" rx="2" fill="%s"/>`+"\n", barsLeft, y, length, barHeight, colours[m.Engine])
				text, style := m.contender()+" "+grouped(m.NodesPerSecond), ""
				if m.Engine == tanto && row.fastest != nil {
					text, style = fmt.Sprintf("%s (%.2f×)", text, row.speedup()), `font-weight="bold"`
				}
				label(barsLeft+length+6, y+12, style, text)
				y += barPitch
			}
			y += groupGap
		}
		y += groupGap
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%.0[2]f" viewBox="0 0 %[1]d %.0[2]f" role="img" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#1f2328">
<title>Training speed of Tanto and its peers</title>
<rect width="100%%" height="100%%" rx="6" fill="#ffffff"/>
%[3]s</svg>
`, chartWidth, y, body.String())
}

func (r row) bars() (bars []*measurement) {
	for _, m := range []*measurement{r.measurement, r.fastest, r.baseline} {
		if m != nil {
			bars = append(bars, m)
		}
	}
	return bars
}
