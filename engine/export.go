package engine

import (
	"github.com/nlpodyssey/safetensors"

	"github.com/tanto-repair/tanto/engine/internal/train"
)

// ExportOptions say how a model is written.
type ExportOptions struct {
	// BF16 rounds the weights to bfloat16, which halves the file.
	BF16 bool
}

// Export writes a model, without the state of its training, as one safetensors file that [Load] reads.
func Export(model, path string, options ExportOptions) error {
	saved, err := train.ReadModel(model)
	if err != nil {
		return err
	}
	saved.Moments, saved.Training = nil, nil
	if options.BF16 {
		return saved.WriteAs(path, safetensors.BF16)
	}
	return saved.Write(path)
}
