package program

import (
	"fmt"
	"maps"
	"slices"
	"unsafe"

	"github.com/tanto-repair/tanto/engine/internal/onnx"
)

// Name labels an input, a weight or the end of a group, for the ONNX graph.
func (p *Program) Name(name string, what any) {
	if p.names == nil {
		p.names = map[any]string{}
	}
	switch what := what.(type) {
	case Sparse:
		p.names[what.offsets], p.names[what.columns] = name+".offsets", name+".sources"
		p.names[what.backOffsets], p.names[what.backRows] = name+".back_offsets", name+".back_rows"
		p.names[what.order.input] = name + ".back_links"
	case Segments:
		p.names[what.offsets] = name + ".offsets"
	case *PairKinds:
		p.names[what.kinds], p.names[what.offsets] = name, name+".offsets"
	default:
		p.names[what] = name
	}
}

// Output makes a tensor a named result of the ONNX graph.
func (p *Program) Output(name string, t *Tensor) {
	if p.outputs == nil {
		p.outputs = map[string]*Tensor{}
	}
	p.outputs[name] = t
}

// Input converts to engine.Input, which describes its fields.
type Input struct {
	Name, Datatype string
	Shape          []int
	Data           any
}

// Output converts to engine.Output.
type Output struct {
	Name, Datatype string
	Shape          []int
	Data           []float32
}

// ExternalRuntime runs an ONNX export, and returns at least the wanted outputs.
type ExternalRuntime func(inputs []Input, wanted []string) ([]Output, error)

// ONNXGraph is an inference program, translated for other runtimes. Its inputs must not be padded.
type ONNXGraph struct {
	graph   *onnx.Graph
	inputs  []func() Input
	outputs map[string]*Tensor
}

// ONNX translates the ops that the named outputs need. With nil weights, the graph supports Run but not Marshal.
func (p *Program) ONNX(weights []float32) *ONNXGraph {
	p.Keep(slices.Collect(maps.Values(p.outputs))...)
	p.prune()
	t := &translator{Graph: &onnx.Graph{}, names: p.names, weights: weights, values: map[any]onnx.Value{}}
	for _, o := range p.ops {
		require(translations[o.kernel] != nil, o.kernel+" has no ONNX form")
		t.values[o.outputs[0]] = translations[o.kernel](t, o)
	}
	for _, name := range slices.Sorted(maps.Keys(p.outputs)) {
		t.Output(name, t.floats(p.outputs[name]), onnx.Any, p.outputs[name].width)
	}
	return &ONNXGraph{t.Graph, t.inputs, p.outputs}
}

// Marshal returns the content of an ONNX file.
func (g *ONNXGraph) Marshal(name string, metadata map[string]string) ([]byte, error) {
	return g.graph.Model(name, metadata)
}

// Run gives the inputs that were last fed to a runtime, and returns the wanted outputs.
func (g *ONNXGraph) Run(runtime ExternalRuntime, wanted ...*Tensor) (map[*Tensor][]float32, error) {
	inputs := make([]Input, len(g.inputs))
	for i, read := range g.inputs {
		inputs[i] = read()
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(g.outputs)), func(name string) bool { return !slices.Contains(wanted, g.outputs[name]) })
	outputs, err := runtime(inputs, names)
	if err != nil {
		return nil, err
	}
	results := map[*Tensor][]float32{}
	for _, name := range names {
		t, at := g.outputs[name], slices.IndexFunc(outputs, func(o Output) bool { return o.Name == name })
		if at < 0 {
			return nil, fmt.Errorf("output %q is missing", name)
		} else if got := len(outputs[at].Data); got != t.bytes()/4 {
			return nil, fmt.Errorf("output %q has %d values, but these inputs give %d", name, got, t.bytes()/4)
		}
		results[t] = outputs[at].Data
	}
	return results, nil
}

// translator declares each input and weight when an op first reads it.
type translator struct {
	*onnx.Graph
	names   map[any]string
	weights []float32
	values  map[any]onnx.Value
	inputs  []func() Input
}

func (t *translator) once(key any, declare func() onnx.Value) onnx.Value {
	if t.values[key] == "" {
		t.values[key] = declare()
	}
	return t.values[key]
}

func (t *translator) nameOf(what any) string {
	require(t.names[what] != "", "ONNX: an input has no name")
	return t.names[what]
}

// fedAs views the value that an input was last fed.
func fedAs[T float32 | int32](x *Tensor) []T {
	if len(x.fed) == 0 {
		return []T{} // JSON would give null for nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(x.fed))), len(x.fed)/4)
}

// floats returns a matrix.
func (t *translator) floats(x *Tensor) onnx.Value {
	return t.once(x, func() onnx.Value {
		if x.constant {
			return t.Weights(fmt.Sprint("constant_", len(t.values)), x.fed, x.dim.rows, x.width)
		}
		name := t.nameOf(x)
		if x.input {
			t.inputs = append(t.inputs, func() Input { return Input{name, "FP32", []int{x.dim.rows, x.width}, slices.Clone(fedAs[float32](x))} })
			return t.Input(name, onnx.Float, onnx.Any, x.width)
		} else if t.weights == nil {
			return onnx.Value(name)
		}
		return t.Weights(name, Bytes(t.weights[x.place.Offset:][:x.bytes()/4]), x.dim.rows, x.width)
	})
}

// integers returns an input vector, widened for use as indices.
func (t *translator) integers(what any, length int, read func() []int32) onnx.Value {
	return t.once(what, func() onnx.Value {
		name := t.nameOf(what)
		t.inputs = append(t.inputs, func() Input {
			values := read()
			return Input{name, "INT32", []int{len(values)}, values}
		})
		return t.OpWith("Cast", onnx.Attributes{"to": int(onnx.Int64)}, t.Input(name, onnx.Int32, length))
	})
}

func (t *translator) indices(x *Tensor) onnx.Value {
	return t.integers(x, onnx.Any, func() []int32 { return slices.Clone(fedAs[int32](x)) })
}

func (t *translator) pairKinds(x *Tensor) onnx.Value {
	return t.integers(x, onnx.Any, func() []int32 {
		kinds := make([]int32, len(x.fed))
		for i, kind := range x.fed {
			kinds[i] = int32(kind)
		}
		return kinds
	})
}

// groupEnds returns the input that holds a grouped product's ends. It has the name that was given to the last end.
func (t *translator) groupEnds(ends []*Dim) onnx.Value {
	return t.integers(ends[len(ends)-1], len(ends), func() (rows []int32) {
		for _, end := range ends {
			rows = append(rows, int32(end.rows))
		}
		return rows
	})
}
