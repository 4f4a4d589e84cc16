package engine

import (
	"fmt"

	"github.com/tanto-repair/tanto/engine/internal/checkpoint"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/internal/search"
	"github.com/tanto-repair/tanto/engine/model"
)

// Input is a named tensor for an ONNX export, in the JSON of the Open Inference Protocol.
type Input struct {
	Name     string `json:"name"`
	Datatype string `json:"datatype"`
	Shape    []int  `json:"shape"`
	// Data is []int32 or []float32.
	Data any `json:"data"`
}

// Output is a result of an ONNX export. Only its Name and Data are read.
type Output struct {
	Name     string    `json:"name"`
	Datatype string    `json:"datatype"`
	Shape    []int     `json:"shape"`
	Data     []float32 `json:"data"`
}

// externalRuntime converts the tensors that pass to and from a caller's runtime.
func externalRuntime(run func([]Input, []string) ([]Output, error)) *search.Runtime {
	return search.External(func(given []program.Input, wanted []string) (results []program.Output, err error) {
		inputs := make([]Input, len(given))
		for i, input := range given {
			inputs[i] = Input(input)
		}
		outputs, err := run(inputs, wanted)
		for _, output := range outputs {
			results = append(results, program.Output(output))
		}
		return results, err
	})
}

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
	return newModel(name, network, externalRuntime(run), nil)
}

// Relay is the former name of [OpenExternal].
//
// Deprecated: Use OpenExternal.
func Relay(path string, run func(inputs []Input, wanted []string) ([]Output, error)) (*Model, error) {
	return OpenExternal(path, run)
}
