package checkpoint

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/tanto-repair/tanto/kernels"
)

// readModelFile reads a safetensors or ONNX file, if it fits in memory. Of any other file it
// returns only the start, which is enough for either parser to refuse it.
func readModelFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// Safetensors has a length of 8 bytes and then a JSON object. ONNX starts with the key of its version.
	const lengthBytes, onnxVersionKey = 8, 0x08
	var content bytes.Buffer
	if _, err := content.ReadFrom(io.LimitReader(file, lengthBytes+1)); err != nil {
		return nil, err
	}
	if start := content.Bytes(); len(start) <= lengthBytes || start[lengthBytes] != '{' && start[0] != onnxVersionKey {
		return start, nil
	}
	if info, err := file.Stat(); err == nil {
		if err := kernels.CheckHostMemory(int(info.Size())); err != nil {
			return nil, fmt.Errorf("load %s: %w", path, err)
		}
		content.Grow(int(info.Size()) + bytes.MinRead)
	}
	_, err = content.ReadFrom(file)
	return content.Bytes(), err
}
