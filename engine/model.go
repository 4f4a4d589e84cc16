package engine

import (
	"errors"
	"fmt"

	"github.com/tanto-repair/tanto/engine/internal/checkpoint"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/internal/search"
	"github.com/tanto-repair/tanto/engine/internal/train"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/kernels"
)

// BuiltIn is the path of the model that comes with Tanto, for [Load] and [Run].
const BuiltIn = train.BuiltIn

// Model is a trained model on a device. It is safe for concurrent use, and concurrent
// searches share batches on the device.
type Model struct {
	name    string
	runtime *search.Runtime
	decoder search.Decoder
	weights *program.Buffer
	own     *kernels.Device // one that Open opened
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
	return upload(device, saved, newModel)
}

// LoadEach puts one reading of a model on each of several devices.
func LoadEach(devices []*kernels.Device, path string) ([]*Model, error) {
	saved, err := train.OpenModel(path)
	models := make([]*Model, len(devices))
	for i := 0; i < len(devices) && err == nil; i++ {
		if models[i], err = upload(devices[i], saved, newModel); err != nil {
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

// upload puts the weights on a device, and has `wrap` make a model that owns them.
func upload[M any](device *kernels.Device, saved *checkpoint.File, wrap func(string, model.Network, *search.Runtime, *program.Buffer) (*M, error)) (*M, error) {
	weights, err := saved.Upload(device)
	if err != nil {
		return nil, err
	}
	name, network := saved.Network()
	m, err := wrap(name, network, search.OnDevice(device, weights), weights)
	if err != nil {
		weights.Close()
	}
	return m, err
}

func newModel(name string, network model.Network, runtime *search.Runtime, weights *program.Buffer) (*Model, error) {
	repairer, can := network.(search.Repairer)
	if !can {
		return nil, fmt.Errorf("the %s model does not repair code", name)
	}
	return &Model{name: name, runtime: runtime, decoder: repairer.NewDecoder(runtime), weights: weights}, nil
}

// CanSearch refuses the settings of a search that only other models have.
func (m *Model) CanSearch(s Search) error {
	switch supported := m.decoder.Supports(); {
	case s.Baseline && !supported.Baseline:
		return errors.New("the baseline needs a tanto model's vocabulary")
	case s.Anywhere && !supported.Anywhere:
		return fmt.Errorf("the %s model edits the given line alone; --anywhere is for katana", m.name)
	case s.PerSpan > 0 && supported.PerSpan == 0:
		return fmt.Errorf("the %s model has no pointers; --per-span is for edits and edits-context", m.name)
	}
	return nil
}

// Name is the kind of model, such as "tanto" or "katana".
func (m *Model) Name() string { return m.name }

// Batches counts the batches that searches have shared so far, and their parts in them.
func (m *Model) Batches() (batches, parts int64) { return m.runtime.Counts() }

// Close frees the model's memory on the device. No call may be under way.
func (m *Model) Close() {
	m.runtime.Close()
	m.weights.Close()
	if m.own != nil {
		_ = m.own.Close() // a device that cannot close has already reported why
	}
}
