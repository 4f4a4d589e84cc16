// Package onnx builds models of ONNX's opset 18.
package onnx

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	pb "github.com/advancedclimatesystems/gonnx/onnx"
	"google.golang.org/protobuf/proto"
)

const irVersion, opset = 8, 18

// Type is that of a tensor's elements.
type Type = pb.TensorProto_DataType

const (
	Float = pb.TensorProto_FLOAT
	Int32 = pb.TensorProto_INT32
	Int64 = pb.TensorProto_INT64
)

// Value names a tensor of a graph.
type Value string

// Attributes hold an int, a float64 or a string, or a list of ints.
type Attributes map[string]any

// Graph is a list of nodes under construction.
type Graph struct {
	graph  pb.GraphProto
	values int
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
	node := &pb.NodeProto{OpType: kind, Output: []string{string(output)}}
	for _, input := range inputs {
		node.Input = append(node.Input, string(input))
	}
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		node.Attribute = append(node.Attribute, attribute(name, attributes[name]))
	}
	g.graph.Node = append(g.graph.Node, node)
	return output
}

func attribute(name string, value any) *pb.AttributeProto {
	switch value := value.(type) {
	case float64:
		return &pb.AttributeProto{Name: name, Type: pb.AttributeProto_FLOAT, F: float32(value)}
	case int:
		return &pb.AttributeProto{Name: name, Type: pb.AttributeProto_INT, I: int64(value)}
	case string:
		return &pb.AttributeProto{Name: name, Type: pb.AttributeProto_STRING, S: []byte(value)}
	}
	return &pb.AttributeProto{Name: name, Type: pb.AttributeProto_INTS, Ints: toInt64(value.([]int))}
}

func toInt64(values []int) (converted []int64) {
	for _, value := range values {
		converted = append(converted, int64(value))
	}
	return converted
}

// Weights adds a named tensor of little-endian floats.
func (g *Graph) Weights(name string, raw []byte, shape ...int) Value {
	return g.constant(Value(name), Float, &pb.TensorProto{RawData: raw, Dims: toInt64(shape)})
}

// Float adds a scalar.
func (g *Graph) Float(value float64) Value {
	return g.constant(g.fresh("float"), Float, &pb.TensorProto{FloatData: []float32{float32(value)}})
}

// Int adds a scalar.
func (g *Graph) Int(value int) Value {
	return g.constant(g.fresh("int"), Int64, &pb.TensorProto{Int64Data: []int64{int64(value)}})
}

// Ints adds a vector.
func (g *Graph) Ints(values ...int) Value {
	return g.constant(g.fresh("ints"), Int64, &pb.TensorProto{Int64Data: toInt64(values), Dims: []int64{int64(len(values))}})
}

func (g *Graph) constant(name Value, element Type, tensor *pb.TensorProto) Value {
	tensor.Name, tensor.DataType = string(name), int32(element)
	g.graph.Initializer = append(g.graph.Initializer, tensor)
	return name
}

// Any is the length of an axis that changes from run to run.
const Any = -1

// Input declares an input.
func (g *Graph) Input(name string, element Type, shape ...int) Value {
	g.graph.Input = append(g.graph.Input, valueInfo(name, element, shape))
	return Value(name)
}

// Output gives a tensor of floats a name outside the graph.
func (g *Graph) Output(name string, value Value, shape ...int) {
	g.node(Value(name), "Identity", nil, []Value{value})
	g.graph.Output = append(g.graph.Output, valueInfo(name, Float, shape))
}

func valueInfo(name string, element Type, shape []int) *pb.ValueInfoProto {
	tensor := &pb.TypeProto_Tensor{ElemType: int32(element), Shape: &pb.TensorShapeProto{}}
	for _, length := range shape {
		axis := &pb.TensorShapeProto_Dimension{Value: &pb.TensorShapeProto_Dimension_DimValue{DimValue: int64(length)}}
		if length == Any {
			axis.Value = &pb.TensorShapeProto_Dimension_DimParam{DimParam: name + ".length"}
		}
		tensor.Shape.Dim = append(tensor.Shape.Dim, axis)
	}
	return &pb.ValueInfoProto{Name: name, Type: &pb.TypeProto{Value: &pb.TypeProto_TensorType{TensorType: tensor}}}
}

// Model returns the file's content.
func (g *Graph) Model(name string, metadata map[string]string) ([]byte, error) {
	g.graph.Name = name
	model := &pb.ModelProto{IrVersion: irVersion, ProducerName: "tanto", Graph: &g.graph, OpsetImport: []*pb.OperatorSetIdProto{{Version: opset}}}
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		model.MetadataProps = append(model.MetadataProps, &pb.StringStringEntryProto{Key: key, Value: metadata[key]})
	}
	if proto.Size(model) > math.MaxInt32 {
		return nil, errors.New("the model is over the 2 GB that one ONNX file can hold")
	}
	return proto.Marshal(model)
}

// Metadata reads back what Model was given.
func Metadata(content []byte) (map[string]string, error) {
	var model pb.ModelProto
	err := proto.Unmarshal(content, &model)
	metadata := map[string]string{}
	for _, entry := range model.MetadataProps {
		metadata[entry.Key] = entry.Value
	}
	return metadata, err
}
