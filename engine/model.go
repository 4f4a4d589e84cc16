package engine

import (
	"errors"
	"iter"
	"sync"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/checkpoint"
	"github.com/tanto-repair/tanto/engine/internal/jobs"
	"github.com/tanto-repair/tanto/engine/internal/katana"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/internal/tanto"
	"github.com/tanto-repair/tanto/engine/internal/train"
	"github.com/tanto-repair/tanto/engine/internal/translation"
	"github.com/tanto-repair/tanto/kernels"
)

// BuiltIn is the path of the model that comes with Tanto, for [Load] and [Run].
const BuiltIn = train.BuiltIn

// Model is a trained model on a device. It is safe for concurrent use, and concurrent
// searches of a katana or tanto model share batches on the device.
type Model struct {
	name      string
	predictor predictor
	weights   *program.Buffer
	lane      *jobs.Lane
	own       *kernels.Device // one that Open opened
}

// Open loads a run's folder, a safetensors file, or the [BuiltIn] model, on the best device present.
func Open(path string) (*Model, error) {
	device, err := kernels.Open(kernels.Options{})
	if err != nil {
		return nil, err
	}
	m, err := Load(device, path)
	if err != nil {
		return nil, errors.Join(err, device.Close())
	}
	m.own = device
	return m, nil
}

// Load is [Open] on a device that the caller chooses, and closes after the model.
func Load(device *kernels.Device, path string) (*Model, error) {
	saved, err := train.OpenModel(path)
	if err != nil {
		return nil, err
	}
	return upload(device, saved)
}

// LoadEach puts one reading of a model on each of several devices.
func LoadEach(devices []*kernels.Device, path string) ([]*Model, error) {
	saved, err := train.OpenModel(path)
	models := make([]*Model, len(devices))
	for i := 0; i < len(devices) && err == nil; i++ {
		if models[i], err = upload(devices[i], saved); err != nil {
			for _, m := range models[:i] {
				m.Close()
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return models, nil
}

func upload(device *kernels.Device, saved *checkpoint.File) (m *Model, err error) {
	stored, context := saved.Network()
	m = &Model{name: stored.Name(), lane: jobs.NewLane()}
	if m.weights, err = saved.Upload(device); err != nil {
		return nil, err
	}
	switch network := stored.(type) {
	case *katana.Model:
		m.predictor = katanaPredictor{network.NewSearcher(device, m.weights, m.lane), network, context}
	case *tanto.Model:
		m.predictor = tantoPredictor{network.NewSearcher(device, m.weights, m.lane), network}
	case *translation.Model:
		m.predictor = linePredictor{network.NewSearcher(device, m.weights), network, new(sync.Mutex)}
	}
	return m, nil
}

// Name is the kind of model, such as "tanto" or "katana".
func (m *Model) Name() string { return m.name }

// Batches counts the batches that searches have shared so far, and their parts in them.
func (m *Model) Batches() (batches, parts int64) { return m.lane.Counts() }

// Close frees the model's memory on the device. No call may be under way.
func (m *Model) Close() {
	m.predictor.Close()
	m.weights.Close()
	if m.own != nil {
		_ = m.own.Close() // a device that cannot close has already reported why
	}
}

// predictor hides how a network reads a line and searches for its edits.
type predictor interface {
	// read fails where the line is unusable, and the query where the device does.
	read(source *data.Source, line int) (query, error)
	Close()
}

// A query gives a line's edits, likeliest first.
type query func(Search) (iter.Seq[prediction], error)

// prediction is an edit of the source's tree or, where its Op is None, a rewriting of the text.
type prediction struct {
	data.Edit
	patch       data.Patch
	probability float64
	// standsFor is set where the value is UNKNOWN, which gives no patch. It applies Katana's lenient rule.
	standsFor func(fixed []byte) bool
}
