//go:build !cuda

package main

import (
	"encoding/binary"
	"encoding/json"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/nlpodyssey/safetensors"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
)

// readMatrices returns a safetensors file's tensors, as wide as their last axis, and its header.
func readMatrices(path string) (map[string]*tensor.Dense, map[string]string, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	headerBytes, metadata, err := safetensors.ReadMetadata(content)
	if err != nil {
		return nil, nil, err
	}
	matrices, body := map[string]*tensor.Dense{}, content[8+headerBytes:]
	for name, info := range metadata.Tensors() {
		bytes, width := body[info.DataOffsets[0]:info.DataOffsets[1]], int(info.Shape[len(info.Shape)-1])
		values := make([]float32, len(bytes)/4)
		if _, err := binary.Decode(bytes, binary.LittleEndian, values); err != nil {
			return nil, nil, err
		}
		matrices[name] = tensor.New(tensor.WithShape(len(values)/width, width), tensor.WithBacking(values))
	}
	return matrices, metadata.Metadata(), nil
}

// model holds the trained weights, which every batch's graph shares, and their optimiser.
type model struct {
	width, layers int
	clip          float64
	vocabulary    data.Vocabulary
	weights       map[string]*tensor.Dense
	adam          *G.AdamSolver
}

func readModel(path string, options engine.Options) (*model, error) {
	weights, header, err := readMatrices(path)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(weights, func(name string, _ *tensor.Dense) bool { return strings.Contains(name, ".running_") })
	m := &model{width: options.Width, layers: options.Layers, clip: options.Clip, weights: weights, adam: G.NewAdamSolver(G.WithLearnRate(options.Rate))}
	return m, json.Unmarshal([]byte(header["vocabulary"]), &m.vocabulary)
}

// pass is the outcome of a forward and a backward pass.
type pass struct {
	loss, norm float64
	clipped    map[string][]float32
	took       time.Duration // without building and compiling the graph
}

func (m *model) differentiate(graphs []*data.Graph, dropout float64) (pass, error) {
	n := &network{model: m, graph: G.NewGraph(), used: map[string]*G.Node{}, graphs: graphs}
	loss, wanted := n.loss(dropout), G.Nodes(slices.Collect(maps.Values(n.used)))
	gradients, err := G.Grad(loss, wanted...)
	if err != nil {
		return pass{}, err
	}
	// Read copies each value before the machine reuses its memory.
	values := make([]G.Value, 1+len(gradients))
	for i, node := range append(gradients, loss) {
		G.Read(node, &values[i])
	}
	machine := G.NewTapeMachine(n.graph)
	defer machine.Close()

	began := time.Now()
	if err := machine.RunAll(); err != nil {
		return pass{}, err
	}
	p := pass{loss: float64(floats(values[len(gradients)])[0]), clipped: map[string][]float32{}}
	for i, node := range wanted {
		p.clipped[node.Name()] = floats(values[i])
		for _, x := range p.clipped[node.Name()] {
			p.norm += float64(x) * float64(x)
		}
	}
	p.norm = math.Sqrt(p.norm)
	scale := float32(min(1, m.clip/p.norm))
	for name, weight := range m.weights {
		if p.clipped[name] == nil {
			p.clipped[name] = make([]float32, weight.Size())
		}
		gradient := p.clipped[name]
		for i := range gradient {
			gradient[i] *= scale
		}
	}
	p.took = time.Since(began)
	return p, nil
}

type weightAndGradient struct{ weight, gradient G.Value }

func (w weightAndGradient) Value() G.Value         { return w.weight }
func (w weightAndGradient) Grad() (G.Value, error) { return w.gradient, nil }

// update takes Adam's step, which uses up the gradients.
func (m *model) update(p pass) error {
	var all []G.ValueGrad
	for _, name := range slices.Sorted(maps.Keys(m.weights)) {
		weight := m.weights[name]
		all = append(all, weightAndGradient{weight, tensor.New(tensor.WithShape(weight.Shape()...), tensor.WithBacking(p.clipped[name]))})
	}
	return m.adam.Step(all)
}
