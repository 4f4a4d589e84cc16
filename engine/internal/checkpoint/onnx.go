package checkpoint

import (
	"fmt"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/model"
	"github.com/tanto-repair/tanto/engine/internal/onnx"
)

// WriteONNX stores the network for other runtimes, with the usual header as its metadata.
func (c *Checkpoint) WriteONNX(path string) error {
	network, can := c.Model.(model.Exportable)
	if !can {
		return fmt.Errorf("ONNX is for the katana and tanto models, and this is %s; export it as safetensors", c.Model.Name())
	}
	header, err := c.header()
	if err != nil {
		return err
	}
	content, err := network.Portable(c.Weights).Graph.Model(c.Model.Name(), header)
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, content, 0o666, renameio.WithTempDir(filepath.Dir(path)))
}

// ReadONNX returns the network that an export describes, without its weights, and the context of its graphs.
func ReadONNX(path string) (model.Network, data.Context, error) {
	content, err := readModelFile(path)
	if err != nil {
		return nil, "", err
	}
	network, context, err := parseONNX(content)
	if err != nil {
		return nil, "", fmt.Errorf("load %s: %w", path, err)
	}
	return network, context, nil
}

func parseONNX(content []byte) (model.Network, data.Context, error) {
	header, err := onnx.Metadata(content)
	if err != nil {
		return nil, "", fmt.Errorf("not a whole ONNX file (%w)", err)
	}
	if _, err := versionOf(header); err != nil {
		return nil, "", err
	}
	return decodeNetwork(header)
}
