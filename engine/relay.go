package engine

import (
	"fmt"

	"github.com/tanto-repair/tanto/engine/internal/checkpoint"
	"github.com/tanto-repair/tanto/engine/internal/jobs"
	"github.com/tanto-repair/tanto/engine/internal/katana"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/internal/tanto"
)

type (
	// Input is a tensor for an ONNX export, with a Name, a Datatype, a Shape, and Data of []int32 or []float32.
	Input = program.Input
	// Output is a result of one. Only its Name and its Data, of []float32, are read.
	Output = program.Output
)

// Relay returns a model whose network runs elsewhere. Tanto reads the sources, searches and makes
// the patches; for each choice it calls run, which must run the ONNX export at the path
// and return at least the wanted outputs.
func Relay(path string, run func(inputs []Input, wanted []string) ([]Output, error)) (*Model, error) {
	stored, context, err := checkpoint.ReadONNX(path)
	if err != nil {
		return nil, err
	}
	m := &Model{name: stored.Name(), lane: jobs.NewLane()}
	switch network := stored.(type) {
	case *katana.Model:
		m.predictor = katanaPredictor{network.NewRelay(run), network, context}
	case *tanto.Model:
		m.predictor = tantoPredictor{network.NewRelay(run), network}
	default:
		return nil, fmt.Errorf("%s claims to hold a %s model, which has no ONNX form", path, m.name)
	}
	return m, nil
}
