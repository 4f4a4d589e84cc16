// Package checkpoint stores a model as one safetensors file, with its
// configuration and vocabulary in the header. docs/training.md gives the format.
package checkpoint

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/google/renameio/v2"
	"github.com/nlpodyssey/safetensors"

	"github.com/tanto-repair/tanto/engine/internal/bridge"
	"github.com/tanto-repair/tanto/engine/internal/optim"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/model"
)

const (
	version       = 2
	meanPrefix    = "adam.mean."
	squarePrefix  = "adam.square."
	averagePrefix = "average."
)

// Checkpoint is a model and, if it can be resumed, the state of its training.
type Checkpoint struct {
	Name    string // the architecture's
	Model   model.Network
	Weights []float32
	// Optimizer and Training are both set, or both nil.
	Optimizer *optim.State
	Training  json.RawMessage
}

// ForInference returns the model without the state of its training. Where the run averages its weights, it has that average.
func (c *Checkpoint) ForInference() *Checkpoint {
	weights := c.Weights
	if c.Optimizer != nil && c.Optimizer.Average != nil {
		weights = c.Optimizer.Average
	}
	return &Checkpoint{Name: c.Name, Model: c.Model, Weights: weights}
}

// section is a buffer whose parameters are stored under a common prefix.
type section struct {
	prefix     string
	parameters []*program.Parameter
	values     *[]float32
	floats     int
}

func (c *Checkpoint) sections() []section {
	all := bridge.Parameters(c.Model)
	sections := []section{{"", all.All(), &c.Weights, all.Floats()}}
	if c.Optimizer != nil {
		sections = append(sections,
			section{meanPrefix, all.Trained(), &c.Optimizer.Mean, all.TrainedFloats()},
			section{squarePrefix, all.Trained(), &c.Optimizer.Square, all.TrainedFloats()})
	}
	if c.Optimizer != nil && c.Optimizer.Average != nil {
		sections = append(sections, section{averagePrefix, all.All(), &c.Optimizer.Average, all.Floats()})
	}
	return sections
}

func shapeOf(p *program.Parameter) []uint64 {
	shape := make([]uint64, len(p.Shape))
	for i, axis := range p.Shape {
		shape[i] = uint64(axis)
	}
	return shape
}

// Write replaces the file in one step, so that a failure leaves the old one whole.
func (c *Checkpoint) Write(path string) error { return c.WriteAs(path, safetensors.F32) }

func (c *Checkpoint) header() (map[string]string, error) {
	own, err := c.Model.Header()
	header := map[string]string{
		"tanto_version": strconv.Itoa(version),
		"model":         c.Name,
		"context":       own.Context,
		"config":        string(own.Config),
		"vocabulary":    string(own.Vocabulary),
	}
	if c.Training != nil {
		header["training"] = string(c.Training)
	}
	return header, err
}

// decodeNetwork is the inverse of header.
func decodeNetwork(header map[string]string) (name string, network model.Network, err error) {
	name = header["model"]
	architecture, err := model.Lookup(name)
	if err != nil {
		return "", nil, fmt.Errorf("the file holds model %q, which this Tanto does not have; upgrade it, or use the program that trained it", name)
	}
	network, err = architecture.Load(model.Header{Config: []byte(header["config"]), Vocabulary: []byte(header["vocabulary"]), Context: header["context"]})
	return name, network, err
}

// WriteAs is Write with tensors of F32 or BF16.
func (c *Checkpoint) WriteAs(path string, precision safetensors.DType) error {
	header, err := c.header()
	if err != nil {
		return err
	}
	contents := map[string][]byte{}
	tensors := map[string]safetensors.TensorView{}
	for _, s := range c.sections() {
		for _, p := range s.parameters {
			view, err := safetensors.NewTensorView(precision, shapeOf(p), encodeFloats(p.In(*s.values), precision))
			if err != nil {
				return err
			}
			tensors[s.prefix+p.Name], contents[s.prefix+p.Name] = view, view.Data()
		}
	}
	header[checksumKey] = checksum(header, contents)
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666))
	if err != nil {
		return err
	}
	defer file.Cleanup()
	if err := safetensors.SerializeToWriter(tensors, header, file); err != nil {
		return fmt.Errorf("save %s: %w", path, err)
	}
	return file.CloseAtomicallyReplace()
}
