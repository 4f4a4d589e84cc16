package translation

import (
	"fmt"

	"github.com/tanto-repair/tanto/data/linefeatures"
	"github.com/tanto-repair/tanto/engine/internal/models/transformer"
)

// Config is the network's kind and size.
type Config struct {
	// Edits points at the pieces to replace, and writes only the new ones.
	Edits  bool `json:"edits"`
	Width  int  `json:"width"`
	Layers int  `json:"layers"` // of the encoder, and as many of the decoder
	// MaxLine is the most pieces that a line may have.
	MaxLine int `json:"max_line"`
	// Window is the most pieces that the encoder reads, or 0 for the line alone.
	Window int `json:"window"`
	// Slice fills the window from the line's slice, and not from the nearest lines.
	Slice bool `json:"slice"`
}

const maxPieces = 4096

// Check refuses a network that cannot be built.
func (c Config) Check() error {
	if err := transformer.CheckSize(c.Width, c.Layers); err != nil {
		return err
	}
	switch {
	case c.MaxLine < 1 || c.MaxLine >= maxPieces:
		return fmt.Errorf("the longest line is %d pieces; it must be 1 to %d", c.MaxLine, maxPieces-1)
	case c.Window != 0 && (c.Window <= c.MaxLine || c.Window > maxPieces):
		return fmt.Errorf("the number of rows is %d; it must be over the longest line's %d, and at most %d", c.Window, c.MaxLine, maxPieces)
	}
	return nil
}

// name is that of one of the four models.
func (c Config) name() string {
	name := "seq2seq"
	if c.Edits {
		name = "edits"
	}
	if c.Window > 0 {
		name += "-context"
	}
	return name
}

func (c Config) settings() linefeatures.Settings {
	return linefeatures.Settings{MaxLine: c.MaxLine, Window: c.Window, Slice: c.Slice}
}

// heads are 64 wide, as in the paper, where that leaves at least four.
func (c Config) heads() int {
	if c.Width >= 8*transformer.HeadWidth && c.Width%(2*transformer.HeadWidth) == 0 {
		return c.Width / (2 * transformer.HeadWidth)
	}
	return max(1, c.Width/transformer.HeadWidth)
}

// mostRows is the longest input of the encoder. A line alone is followed by its end token.
func (c Config) mostRows() int { return max(c.Window, c.MaxLine+1) }
