// Package transformer has the size rules that the built-in Transformers share.
package transformer

import "fmt"

const (
	// HeadWidth is the usual width of an attention head. A narrower network has one head.
	HeadWidth           = 32
	maxWidth, maxLayers = 2048, 32
)

// CheckSize refuses a stack of attention layers that cannot be built.
func CheckSize(width, layers int) error {
	switch {
	case width < 1 || width > maxWidth || width > HeadWidth && width%HeadWidth != 0:
		return fmt.Errorf("the width is %d; it must be 1 to %d, or a multiple of %[2]d up to %d", width, HeadWidth, maxWidth)
	case layers < 1 || layers > maxLayers:
		return fmt.Errorf("the number of layers is %d; it must be 1 to %d", layers, maxLayers)
	}
	return nil
}
