package checkpoint

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/nlpodyssey/safetensors"

	"github.com/tanto-repair/tanto/engine/internal/bridge"
	"github.com/tanto-repair/tanto/engine/internal/optim"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/kernels"
)

// File is a stored checkpoint whose tensors fit the model of its header, but are not yet decoded.
type File struct {
	header  Checkpoint
	name    string
	tensors map[string]*safetensors.TensorInfo
	body    []byte
}

// Open reads a file.
func Open(path string) (*File, error) {
	content, err := readModelFile(path)
	if err != nil {
		return nil, err
	} else if _, _, err := parseONNX(content); err == nil {
		return nil, fmt.Errorf("%s is an ONNX export, which is for other runtimes; give a run's folder or a safetensors file", path)
	}
	return Parse(path, content)
}

// Parse is Open for a file's content, which it keeps. The name is for messages.
func Parse(name string, content []byte) (*File, error) {
	f := &File{name: name}
	if err := f.parse(content); err != nil {
		return nil, fmt.Errorf("load %s: %w", name, err)
	}
	return f, nil
}

// Read loads a whole file.
func Read(path string) (*Checkpoint, error) {
	f, err := Open(path)
	if err != nil {
		return nil, err
	}
	return f.Decode()
}

// parse checks the shapes, which bounds what a header can make us allocate.
func (f *File) parse(content []byte) error {
	headerBytes, metadata, err := safetensors.ReadMetadata(content)
	if err != nil {
		return fmt.Errorf("not a whole safetensors file (%w)", err)
	}
	header := metadata.Metadata()
	found, err := versionOf(header)
	if err != nil {
		return err
	}
	f.tensors, f.body = metadata.Tensors(), content[8+headerBytes:]
	if found >= firstWithChecksum || header[checksumKey] != "" {
		if err := f.verify(header); err != nil {
			return err
		}
	}
	c := &f.header
	if c.Name, c.Model, err = decodeNetwork(header); err != nil {
		return err
	}
	if training, resumable := header["training"]; resumable {
		c.Optimizer, c.Training = &optim.State{}, json.RawMessage(training)
		if slices.ContainsFunc(bridge.Parameters(c.Model).All(), func(p *program.Parameter) bool { return f.tensors[averagePrefix+p.Name] != nil }) {
			c.Optimizer.Average = []float32{} // Decode fills it
		}
	}
	for _, s := range c.sections() {
		for _, p := range s.parameters {
			name := s.prefix + p.Name
			switch info := f.tensors[name]; {
			case info == nil:
				return fmt.Errorf("tensor %q is missing", name)
			case info.DType != safetensors.F32 && info.DType != safetensors.BF16 || !slices.Equal(info.Shape, shapeOf(p)):
				return fmt.Errorf("tensor %q is %v %v, but the file's configuration and vocabulary call for F32 or BF16 %v", name, info.DType, info.Shape, p.Shape)
			}
		}
	}
	return nil
}

// Network returns the model that the header describes, and its architecture's name.
func (f *File) Network() (string, model.Network) { return f.header.Name, f.header.Model }

// decode fills values with a tensor's elements, starting at the given one.
func (f *File) decode(name string, first int, values []float32) error {
	info := f.tensors[name]
	if !decodeFloats(values, f.body[info.DataOffsets[0]+uint64(first)*info.DType.Size():], info.DType) {
		return fmt.Errorf("load %s: tensor %q holds a value that is not finite", f.name, name)
	}
	return nil
}

// Decode returns all that the file holds.
func (f *File) Decode() (*Checkpoint, error) {
	c := f.header
	if c.Optimizer != nil {
		c.Optimizer = new(*c.Optimizer)
	}
	for _, s := range c.sections() {
		if err := kernels.CheckHostMemory(4 * s.floats); err != nil {
			return nil, fmt.Errorf("load %s: %w", f.name, err)
		}
		*s.values = make([]float32, s.floats)
		for _, p := range s.parameters {
			if err := f.decode(s.prefix+p.Name, 0, p.In(*s.values)); err != nil {
				return nil, err
			}
		}
	}
	return &c, nil
}

// chunkFloats is how many weights are decoded at a time: few enough to stay in the cache until they are uploaded.
const chunkFloats = 1 << 15

// Upload puts the weights of [Checkpoint.ForInference] on a device. It makes no copy of them all, which would slow a cold start.
func (f *File) Upload(device program.Device) (*program.Buffer, error) {
	layout, chunk := bridge.Parameters(f.header.Model), make([]float32, chunkFloats)
	prefix := ""
	if state := f.header.Optimizer; state != nil && state.Average != nil {
		prefix = averagePrefix
	}
	weights, err := program.EmptyBuffer(device, layout.Floats())
	for _, p := range layout.All() {
		for first := 0; first < p.Size() && err == nil; first += chunkFloats {
			values := chunk[:min(chunkFloats, p.Size()-first)]
			if err = f.decode(prefix+p.Name, first, values); err == nil {
				err = weights.Write(p.Offset+first, values)
			}
		}
	}
	if err != nil {
		weights.Close()
		return nil, err
	}
	return weights, nil
}

func versionOf(header map[string]string) (int, error) {
	found, err := strconv.Atoi(header["tanto_version"])
	switch {
	case err != nil:
		return 0, errors.New("this file was not written by Tanto: its header has no tanto_version")
	case found > version:
		return 0, fmt.Errorf("the file has format version %d, and this Tanto reads up to %d; upgrade it", found, version)
	}
	return found, nil
}
