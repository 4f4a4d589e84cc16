package baseline

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tanto-repair/tanto/data/linefeatures"
	"github.com/tanto-repair/tanto/engine/model"
)

// Config is a network's size.
type Config struct {
	Width  int `json:"width"`
	Layers int `json:"layers"`
	// Sizes has each of the design's.
	Sizes map[string]int `json:"sizes"`
	// MaxLine is the most pieces that a line may have, and Rows the most that an encoder reads.
	MaxLine int `json:"max_line"`
	Rows    int `json:"rows"`
}

// Size is one that --sizes can set.
type Size struct {
	Name        string
	Usual, Most int
}

// The limits on any network.
const (
	MaxWidth, MaxLayers = 2048, 32
	maxRows             = 4096
	// lineMarks is the most rows that an encoder adds to a line, to show where it starts and ends.
	lineMarks = 2
)

func (d *Design) config(o model.Options) (Config, error) {
	c := Config{Width: o.Width, Layers: o.Layers, Sizes: map[string]int{}, MaxLine: o.MaxLine, Rows: o.Rows}
	for _, size := range d.Sizes(c.Width, c.Layers) {
		c.Sizes[size.Name] = size.Usual
	}
	for setting := range strings.FieldsFuncSeq(o.Sizes, func(r rune) bool { return r == ',' || r == ' ' }) {
		name, text, _ := strings.Cut(setting, "=")
		number, err := strconv.Atoi(text)
		if _, known := c.Sizes[name]; !known || err != nil {
			return c, fmt.Errorf("--sizes has %q; it must list NAME=NUMBER, and the %s model's names are %s",
				setting, d.Name, strings.Join(slices.Sorted(maps.Keys(c.Sizes)), ", "))
		}
		c.Sizes[name] = number
	}
	return c, d.check(c)
}

// check refuses a network that cannot be built.
func (d *Design) check(c Config) error {
	if d.CheckWidth != nil {
		if err := d.CheckWidth(c.Width); err != nil {
			return err
		}
	}
	type limit struct {
		what                string
		number, least, most int
	}
	limits := []limit{
		{"the width", c.Width, 1, MaxWidth},
		{"the number of layers", c.Layers, 1, MaxLayers},
		{"the number of pieces in the longest line", c.MaxLine, 1, maxRows - lineMarks},
		{"the number of rows, which hold the longest line and its marks,", c.Rows, c.MaxLine + lineMarks, maxRows},
	}
	for _, size := range d.Sizes(c.Width, c.Layers) {
		limits = append(limits, limit{"the size " + size.Name, c.Sizes[size.Name], 1, size.Most})
	}
	for _, l := range limits {
		if l.number < l.least || l.number > l.most {
			return fmt.Errorf("%s is %d; it must be %d to %d", l.what, l.number, l.least, l.most)
		}
	}
	return nil
}

// sizesFlag is the --sizes that gives this configuration.
func (c Config) sizesFlag() string {
	var settings []string
	for _, name := range slices.Sorted(maps.Keys(c.Sizes)) {
		settings = append(settings, fmt.Sprint(name, "=", c.Sizes[name]))
	}
	return strings.Join(settings, ",")
}

// window has enough words on either side of a line to fill the rows alone. A small one still takes all
// the prepared words, among which the line's function or class is looked for.
func (c Config) window() int { return max(linefeatures.PreparedWindow, 2*c.Rows) }
