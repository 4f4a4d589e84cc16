package engine

import (
	"fmt"

	"github.com/tanto-repair/tanto/engine/internal/checkpoint"
	"github.com/tanto-repair/tanto/engine/internal/search"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/model"
)

type (
	// Input is a tensor for an ONNX export.
	Input = ml.Input
	// Output is a result of one.
	Output = ml.Output
)

// OpenExternal returns a model whose network runs in an external runtime. Tanto reads the sources, searches and
// makes the patches. For each choice it calls run, which must run the ONNX export at the path
// and return at least the wanted outputs.
func OpenExternal(path string, run func(inputs []Input, wanted []string) ([]Output, error)) (*Model, error) {
	name, network, err := checkpoint.ReadONNX(path)
	if err != nil {
		return nil, err
	} else if _, can := network.(model.Exportable); !can {
		return nil, fmt.Errorf("%s claims to hold a %s model, which has no ONNX form", path, name)
	}
	return newModel(name, network, search.External(run))
}

// Relay is the former name of [OpenExternal].
//
// Deprecated: Use OpenExternal.
func Relay(path string, run func(inputs []Input, wanted []string) ([]Output, error)) (*Model, error) {
	return OpenExternal(path, run)
}
