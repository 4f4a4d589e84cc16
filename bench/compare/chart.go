package main

import (
	"fmt"

	"github.com/tanto-repair/tanto/data/chart"
)

// chart draws training speed, with a panel for each device and precision.
// It leaves out an emulated precision, in which nobody would train.
func (r *results) chart() string {
	var panels []chart.Panel
	for _, rows := range r.sections() {
		if rows[0].Task != training || rows[0].Emulated {
			continue
		}
		panel := chart.Panel{Title: rows[0].title() + ": nodes a second", Note: r.hardware(rows[0].Device) + ". PyTorch in its fastest mode; longer is better."}
		for _, row := range rows {
			panel.Bars = append(panel.Bars, row.bars()...)
		}
		panels = append(panels, panel)
	}
	return chart.Bars("Training speed of Tanto and its peers", panels)
}

func (r row) bars() (bars []chart.Bar) {
	for style, m := range []*measurement{r.measurement, r.fastest, r.baseline} {
		if m == nil {
			continue
		}
		label := m.contender() + " " + grouped(m.NodesPerSecond)
		if m.Engine == tanto && r.fastest != nil {
			label += fmt.Sprintf(" (%.2f×)", r.speedup())
		}
		bars = append(bars, chart.Bar{Group: fmt.Sprintf("%s, batch %d", r.Data, r.Batch), Label: label, Style: style, Value: m.NodesPerSecond})
	}
	return bars
}
