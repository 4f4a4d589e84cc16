package chart

import (
	"fmt"
	"html"
)

// Panel is horizontal bars on one scale.
type Panel struct {
	Title, Note string
	Bars        []Bar
}

// Bar is a value with a label at its end. Neighbours that have the same Group stand together, under that name.
type Bar struct {
	Group, Label string
	Style        int
	Value        float64
}

// Bars draws panels one below the other, as an SVG file of its own.
func Bars(title string, panels []Panel) string {
	const pageWidth, margin, left, longest, pitch, gap = 760, 20, 170, 400, 18, 12
	var p plot
	y := float64(margin)
	for _, panel := range panels {
		p.printf(`<g font-size="16" font-weight="bold">`)
		p.text(margin, y+gap, "start", panel.Title)
		p.printf("</g>")
		p.text(margin, y+gap+pitch, "start", panel.Note)
		y += 2 * pitch
		most := 0.0
		for _, bar := range panel.Bars {
			most = max(most, bar.Value)
		}
		for i, bar := range panel.Bars {
			if i == 0 || bar.Group != panel.Bars[i-1].Group {
				y += gap
				p.text(margin, y+pitch/2, "start", bar.Group)
			}
			length := longest * bar.Value / most
			p.printf(`<rect x="%d" y="%.0f" width="%.1f" height="%d" fill="%s"/>`, left, y+1, length, pitch-2, colours[bar.Style%len(colours)])
			p.text(left+length+6, y+pitch/2, "start", bar.Label)
			y += pitch
		}
		y += margin
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%.0f" viewBox="0 0 %[1]d %.0[2]f" role="img" font-family="sans-serif" font-size="12" fill="#39424e">
<title>%s</title><rect width="100%%" height="100%%" fill="#fff"/>
%s</svg>
`, pageWidth, y, html.EscapeString(title), p.elements.String())
}
