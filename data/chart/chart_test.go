package chart

import (
	"encoding/xml"
	"html/template"
	"strings"
	"testing"
)

func TestTicksAreRoundAndReachTheLargestValue(t *testing.T) {
	for _, c := range []struct {
		most, minStep float64
		want          string
	}{
		{0, 0, "0 0.2 0.4 0.6 0.8 1"}, {1, 1, "0 1"}, {7, 1, "0 2 4 6 8"}, {0.0003, 0, "0 0.0001 0.0002 0.0003"},
		{4100, 1, "0 1k 2k 3k 4k 5k"}, {1.2e6, 1, "0 500k 1M 1.5M"},
	} {
		var labels []string
		for _, value := range ticks(c.most, c.minStep) {
			labels = append(labels, tickLabel(value))
		}
		if got := strings.Join(labels, " "); got != c.want {
			t.Errorf("the ticks up to %g are %s, want %s", c.most, got, c.want)
		}
	}
}

func TestMarksStandAtTheirValuesAndTextStaysText(t *testing.T) {
	const name = `<b x="&">`
	f := Figure{name, name, name}
	for want, figure := range map[string]template.HTML{
		`points="160.0,-180.0 320.0,-45.0 "`:              f.Lines([]Curve{{name, 9, []Point{{5, 4}, {10, 1}}}}),
		`x="160.5" y="-45.0" width="159.0" height="45.0"`: f.Histogram([]int{4, 1}, []string{name, name}),
		`x="0.0" y="-320.0" width="160.0" height="160.0"`: f.HeatMap([][]int{{0, 3}, {0, 0}}),
	} {
		var parsed struct {
			Caption string `xml:"figcaption"`
			YName   string `xml:"svg>g>text"`
		}
		if err := xml.Unmarshal([]byte(figure), &parsed); err != nil || parsed.Caption != name || parsed.YName != name || !strings.Contains(string(figure), want) {
			t.Errorf("want %s, got %+v (%v) from\n%s", want, parsed, err, figure)
		}
	}
}
