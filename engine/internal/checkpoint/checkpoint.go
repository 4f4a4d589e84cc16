// Package checkpoint stores a model as one safetensors file, with its
// configuration and vocabulary in the header. docs/training.md gives the format.
package checkpoint

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/google/renameio/v2"
	"github.com/nlpodyssey/safetensors"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/katana"
	"github.com/tanto-repair/tanto/engine/internal/nn"
	"github.com/tanto-repair/tanto/engine/internal/program"
)

const (
	version      = 1
	meanPrefix   = "adam.mean."
	squarePrefix = "adam.square."
)

// Checkpoint is a model and, if it can be resumed, the state of its training.
type Checkpoint struct {
	Model   *katana.Model
	Context data.Context
	Weights []float32
	// Moments and Training are both set, or both nil.
	Moments  *nn.Moments
	Training json.RawMessage
}

// section is a buffer whose parameters are stored under a common prefix.
type section struct {
	prefix     string
	parameters []*nn.Parameter
	values     *[]float32
	floats     int
}

func (c *Checkpoint) sections() []section {
	all := &c.Model.Parameters
	sections := []section{{"", all.List, &c.Weights, all.Floats()}}
	if c.Moments != nil {
		sections = append(sections,
			section{meanPrefix, all.Trained(), &c.Moments.Mean, all.TrainedFloats()},
			section{squarePrefix, all.Trained(), &c.Moments.Square, all.TrainedFloats()})
	}
	return sections
}

func shapeOf(p *nn.Parameter) []uint64 {
	shape := make([]uint64, len(p.Shape))
	for i, axis := range p.Shape {
		shape[i] = uint64(axis)
	}
	return shape
}

// Write replaces the file in one step, so that a failure leaves the old one whole.
func (c *Checkpoint) Write(path string) error {
	config, configErr := json.Marshal(c.Model.Config)
	vocabulary, vocabularyErr := json.Marshal(c.Model.Vocabulary)
	if err := errors.Join(configErr, vocabularyErr); err != nil {
		return err
	}
	header := map[string]string{
		"tanto_version": strconv.Itoa(version),
		"model":         katana.Name,
		"context":       string(c.Context),
		"config":        string(config),
		"vocabulary":    string(vocabulary),
	}
	if c.Training != nil {
		header["training"] = string(c.Training)
	}
	tensors := map[string]safetensors.TensorView{}
	for _, s := range c.sections() {
		for _, p := range s.parameters {
			view, err := safetensors.NewTensorView(safetensors.F32, shapeOf(p), program.Bytes(p.In(*s.values)))
			if err != nil {
				return err
			}
			tensors[s.prefix+p.Name] = view
		}
	}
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

// Read loads a file, and checks every tensor against the model that its header describes.
func Read(path string) (*Checkpoint, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	c, err := decode(content)
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", path, err)
	}
	return c, nil
}

func decode(content []byte) (*Checkpoint, error) {
	headerBytes, metadata, err := safetensors.ReadMetadata(content)
	if err != nil {
		return nil, fmt.Errorf("not a whole safetensors file (%w)", err)
	}
	c, err := decodeHeader(metadata.Metadata())
	if err != nil {
		return nil, err
	}
	tensors, body := metadata.Tensors(), content[8+headerBytes:]
	for _, s := range c.sections() {
		// Shapes come first: they bound what a header can make us allocate.
		for _, p := range s.parameters {
			name := s.prefix + p.Name
			switch info := tensors[name]; {
			case info == nil:
				return nil, fmt.Errorf("tensor %q is missing", name)
			case info.DType != safetensors.F32 || !slices.Equal(info.Shape, shapeOf(p)):
				return nil, fmt.Errorf("tensor %q is %v %v, but the file's configuration and vocabulary call for F32 %v", name, info.DType, info.Shape, p.Shape)
			}
		}
		*s.values = make([]float32, s.floats)
		for _, p := range s.parameters {
			name, values := s.prefix+p.Name, p.In(*s.values)
			copy(program.Bytes(values), body[tensors[name].DataOffsets[0]:])
			if slices.ContainsFunc(values, func(v float32) bool { return !(v >= -math.MaxFloat32 && v <= math.MaxFloat32) }) {
				return nil, fmt.Errorf("tensor %q holds a value that is not finite", name)
			}
		}
	}
	return c, nil
}

func decodeHeader(header map[string]string) (*Checkpoint, error) {
	found, err := strconv.Atoi(header["tanto_version"])
	switch {
	case err != nil:
		return nil, errors.New("this safetensors file was not written by Tanto: its header has no tanto_version")
	case found > version:
		return nil, fmt.Errorf("the file has format version %d, and this Tanto reads up to %d; upgrade it", found, version)
	case header["model"] != katana.Name:
		return nil, fmt.Errorf("the file holds model %q, and this Tanto has only %q", header["model"], katana.Name)
	}
	var (
		config     katana.Config
		vocabulary data.Vocabulary
	)
	if err := json.Unmarshal([]byte(header["config"]), &config); err != nil {
		return nil, fmt.Errorf("broken configuration: %w", err)
	}
	if err := config.Check(); err != nil {
		return nil, err
	}
	if err := json.Unmarshal([]byte(header["vocabulary"]), &vocabulary); err != nil {
		return nil, fmt.Errorf("broken vocabulary: %w", err)
	}
	c := &Checkpoint{Model: katana.New(config, &vocabulary)}
	if training, resumable := header["training"]; resumable {
		c.Moments, c.Training = &nn.Moments{}, json.RawMessage(training)
	}
	c.Context, err = data.ParseContext(header["context"])
	return c, err
}
