package engine

import (
	"iter"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/katana"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/internal/tanto"
	"github.com/tanto-repair/tanto/engine/internal/train"
	"github.com/tanto-repair/tanto/engine/internal/translation"
	"github.com/tanto-repair/tanto/kernels"
)

// BuiltIn is the path of the model that comes with Tanto, for [Load] and [Run].
const BuiltIn = train.BuiltIn

// Model is a trained model on a device. One goroutine may use it at a time.
type Model struct {
	predictor predictor
	weights   *program.Buffer
}

// Load reads a run's folder, a safetensors file, or the [BuiltIn] model.
func Load(device *kernels.Device, path string) (*Model, error) {
	saved, err := train.OpenModel(path)
	if err != nil {
		return nil, err
	}
	m := &Model{}
	if m.weights, err = saved.Upload(device); err != nil {
		return nil, err
	}
	stored, context := saved.Network()
	switch network := stored.(type) {
	case *katana.Model:
		m.predictor = katanaPredictor{network.NewSearcher(device, m.weights), network, context}
	case *tanto.Model:
		m.predictor = tantoPredictor{network.NewSearcher(device, m.weights), network}
	case *translation.Model:
		m.predictor = linePredictor{network.NewSearcher(device, m.weights), network}
	}
	return m, nil
}

// Close frees the model's memory on the device.
func (m *Model) Close() {
	m.predictor.Close()
	m.weights.Close()
}

// predictor hides how a network reads a line and searches for its edits.
type predictor interface {
	// read fails where the line is unusable, and the query where the device does.
	read(source *data.Source, line int) (query, error)
	Close()
}

// A query gives a line's edits, likeliest first. They must be read before the next query runs.
type query func(Search) (iter.Seq[prediction], error)

// prediction is an edit of the source's tree or, where its Op is None, a rewriting of the text.
type prediction struct {
	data.Edit
	patch       data.Patch
	probability float64
	// standsFor is set where the value is UNKNOWN, which gives no patch. It applies Katana's lenient rule.
	standsFor func(fixed []byte) bool
}
