package tanto

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data/features"
	"github.com/tanto-repair/tanto/engine/internal/models/transformer"
)

// Config is the network's size.
type Config struct {
	Width  int `json:"width"`
	Layers int `json:"layers"` // of attention, between two of message passing
	Rows   int `json:"rows"`   // the usual number of tokens or nodes that the encoder reads
	// Spans is the most spans of tokens that a fix replaces. With 0, a fix is one edit of one node.
	Spans int `json:"spans,omitempty"`
	// Without names the Parts that are taken out, to measure what they are worth.
	Without []string `json:"without,omitempty"`
}

// Parts lists what a model can do without.
var Parts = []string{"line", "subwords", "copy", "spelling", "attention", "bias", "slice", "clues"}

const decoderLayers = 2

// Check refuses a network that cannot be built.
func (c Config) Check() error {
	if err := transformer.CheckSize(c.Width, c.Layers); err != nil {
		return err
	}
	if c.Rows < 1 || c.Rows > features.MaxRows {
		return fmt.Errorf("the number of rows is %d; it must be 1 to %d", c.Rows, features.MaxRows)
	}
	if c.Spans < 0 || c.Spans > features.MaxSpans {
		return fmt.Errorf("the number of spans is %d; it must be 0 to %d", c.Spans, features.MaxSpans)
	}
	for _, part := range c.Without {
		if !slices.Contains(Parts, part) {
			return fmt.Errorf("the model has no part %q to do without; choose from %s", part, strings.Join(Parts, ", "))
		}
	}
	return nil
}

func (c Config) heads() int { return max(1, c.Width/transformer.HeadWidth) }

func (c Config) has(part string) bool { return !slices.Contains(c.Without, part) }

// Settings says what the network sees.
func (c Config) Settings() features.Settings {
	return features.Settings{
		Rows: c.Rows, Spans: c.Spans, NoSlice: !c.has("slice"), NoClues: !c.has("clues"),
		NoLineMark: !c.has("line"), NoSubwords: !c.has("subwords"), NoCopy: !c.has("copy"), NoSpelling: !c.has("spelling"),
	}
}
