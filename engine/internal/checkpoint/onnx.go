package checkpoint

import (
	"fmt"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/tanto-repair/tanto/engine/internal/bridge"
	"github.com/tanto-repair/tanto/engine/internal/onnx"
	"github.com/tanto-repair/tanto/engine/model"
)

// WriteONNX stores the network for other runtimes, with the usual header as its metadata.
func (c *Checkpoint) WriteONNX(path string) error {
	network, can := c.Model.(model.Exportable)
	if !can {
		return fmt.Errorf("the %s model has no ONNX form; export it as safetensors", c.Name)
	}
	header, err := c.header()
	if err != nil {
		return err
	}
	b := bridge.NewBuilder(nil, false)
	network.Export(b)
	content, err := bridge.Program(b).ONNX(c.Weights).Marshal(c.Name, header)
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, content, 0o666, renameio.WithTempDir(filepath.Dir(path)))
}

// ReadONNX returns the network that an export describes, without its weights, and its architecture's name.
func ReadONNX(path string) (string, model.Network, error) {
	content, err := readModelFile(path)
	if err != nil {
		return "", nil, err
	}
	name, network, err := parseONNX(content)
	if err != nil {
		return "", nil, fmt.Errorf("load %s: %w", path, err)
	}
	return name, network, nil
}

func parseONNX(content []byte) (string, model.Network, error) {
	header, err := onnx.Metadata(content)
	if err != nil {
		return "", nil, fmt.Errorf("not a whole ONNX file (%w)", err)
	}
	if _, err := versionOf(header); err != nil {
		return "", nil, err
	}
	return decodeNetwork(header)
}
