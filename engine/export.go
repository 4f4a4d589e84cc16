package engine

import (
	"errors"
	"fmt"

	"github.com/nlpodyssey/safetensors"

	"github.com/tanto-repair/tanto/engine/internal/train"
)

// ExportOptions say how a model is written.
type ExportOptions struct {
	// ONNX writes the model for other runtimes, in place of safetensors.
	ONNX bool
	// BF16 rounds the weights to bfloat16, which halves the file.
	BF16 bool
	// Temperature, unless 0 or 1, calibrates a tanto model: above 1 it is less sure of each choice.
	Temperature float64
}

// Export writes a model, without the state of its training, as one file: safetensors for [Open], or ONNX for [OpenExternal].
func Export(model, path string, options ExportOptions) error {
	saved, err := train.ReadModel(model)
	if err != nil {
		return err
	}
	if options.Temperature != 0 && options.Temperature != 1 {
		network, can := saved.Model.(interface {
			Temper(weights []float32, temperature float32)
		})
		if !can {
			return fmt.Errorf("a temperature is for the tanto model, and %s is a %s one", model, saved.Name)
		}
		network.Temper(saved.Weights, float32(options.Temperature))
	}
	switch {
	case options.ONNX && options.BF16:
		return errors.New("an ONNX export is in fp32")
	case options.ONNX:
		return saved.WriteONNX(path)
	case options.BF16:
		return saved.WriteAs(path, safetensors.BF16)
	}
	return saved.Write(path)
}
