// Package onnx writes models of ONNX's opset 18. Field numbers are those of onnx.proto.
package onnx

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/tanto-repair/tanto/engine/internal/wire"
)

const irVersion, opset = 8, 18

// Type is a TensorProto.DataType.
type Type int64

const (
	Float Type = 1
	Int32 Type = 6
	Int64 Type = 7
)

// Value names a tensor of a graph.
type Value string

// Attributes hold an int, a float64 or a string, or a list of ints.
type Attributes map[string]any

// Graph is a list of nodes under construction.
type Graph struct {
	message wire.Message
	values  int
}

func (g *Graph) fresh(stem string) Value {
	g.values++
	return Value(fmt.Sprintf("%s_%d", stem, g.values))
}

// Op adds a node without attributes.
func (g *Graph) Op(kind string, inputs ...Value) Value { return g.OpWith(kind, nil, inputs...) }

// OpWith adds a node of one output.
func (g *Graph) OpWith(kind string, attributes Attributes, inputs ...Value) Value {
	return g.node(g.fresh(kind), kind, attributes, inputs)
}

func (g *Graph) node(output Value, kind string, attributes Attributes, inputs []Value) Value {
	var node wire.Message
	for _, input := range inputs {
		node = node.Text(1, string(input))
	}
	node = node.Text(2, string(output)).Text(4, kind)
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		node = node.Bytes(5, attribute(name, attributes[name]))
	}
	g.message = g.message.Bytes(1, node)
	return output
}

func attribute(name string, value any) wire.Message {
	const kind, isFloat, isInt, isString, isInts = 20, 1, 2, 3, 7
	m := wire.Message{}.Text(1, name)
	switch value := value.(type) {
	case float64:
		return m.Float(2, float32(value)).Int(kind, isFloat)
	case int:
		return m.Int(3, int64(value)).Int(kind, isInt)
	case string:
		return m.Text(4, value).Int(kind, isString)
	}
	for _, number := range value.([]int) {
		m = m.Int(8, int64(number))
	}
	return m.Int(kind, isInts)
}

// Weights adds a named tensor of little-endian floats.
func (g *Graph) Weights(name string, raw []byte, shape ...int) Value {
	return g.constant(Value(name), Float, wire.Message{}.Bytes(9, raw), shape)
}

// Float adds a scalar.
func (g *Graph) Float(value float64) Value {
	return g.constant(g.fresh("float"), Float, wire.Message{}.Float(4, float32(value)), nil)
}

// Int adds a scalar.
func (g *Graph) Int(value int) Value {
	return g.constant(g.fresh("int"), Int64, wire.Message{}.Int(7, int64(value)), nil)
}

// Ints adds a vector.
func (g *Graph) Ints(values ...int) Value {
	var data wire.Message
	for _, value := range values {
		data = data.Int(7, int64(value))
	}
	return g.constant(g.fresh("ints"), Int64, data, []int{len(values)})
}

func (g *Graph) constant(name Value, element Type, tensor wire.Message, shape []int) Value {
	for _, axis := range shape {
		tensor = tensor.Int(1, int64(axis))
	}
	g.message = g.message.Bytes(5, tensor.Int(2, int64(element)).Text(8, string(name)))
	return name
}

// Any is the length of an axis that changes from run to run.
const Any = -1

// Input declares an input.
func (g *Graph) Input(name string, element Type, shape ...int) Value {
	g.message = g.message.Bytes(11, valueInfo(name, element, shape))
	return Value(name)
}

// Output gives a tensor of floats a name outside the graph.
func (g *Graph) Output(name string, value Value, shape ...int) {
	g.node(Value(name), "Identity", nil, []Value{value})
	g.message = g.message.Bytes(12, valueInfo(name, Float, shape))
}

func valueInfo(name string, element Type, shape []int) wire.Message {
	var axes wire.Message
	for _, length := range shape {
		if length == Any {
			axes = axes.Bytes(1, wire.Message{}.Text(2, name+".length"))
		} else {
			axes = axes.Bytes(1, wire.Message{}.Int(1, int64(length)))
		}
	}
	tensor := wire.Message{}.Int(1, int64(element)).Bytes(2, axes)
	return wire.Message{}.Text(1, name).Bytes(2, wire.Message{}.Bytes(1, tensor))
}

const metadataField = 14

// Model returns the file's content.
func (g *Graph) Model(name string, metadata map[string]string) ([]byte, error) {
	m := wire.Message{}.Int(1, irVersion).Text(2, "tanto").Bytes(7, g.message.Text(2, name)).Bytes(8, wire.Message{}.Int(2, opset))
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		m = m.Bytes(metadataField, wire.Message{}.Text(1, key).Text(2, metadata[key]))
	}
	if len(m) > math.MaxInt32 {
		return nil, errors.New("the model is over the 2 GB that one ONNX file can hold")
	}
	return m, nil
}

// Metadata reads back what Model was given.
func Metadata(model []byte) (map[string]string, error) {
	entries, err := wire.Message(model).All(metadataField)
	metadata := map[string]string{}
	for _, entry := range entries {
		keys, _ := entry.All(1)
		if values, _ := entry.All(2); len(keys) == 1 && len(values) == 1 {
			metadata[string(keys[0])] = string(values[0])
		}
	}
	return metadata, err
}
