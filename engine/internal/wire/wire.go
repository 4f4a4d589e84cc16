// Package wire builds protocol buffers field by field, which spares ONNX's and TensorBoard's generated code.
package wire

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// Message is encoded fields. Each method appends one.
type Message []byte

type field = protowire.Number

func (m Message) Int(f field, value int64) Message {
	return protowire.AppendVarint(protowire.AppendTag(m, f, protowire.VarintType), uint64(value))
}

func (m Message) Float(f field, value float32) Message {
	return protowire.AppendFixed32(protowire.AppendTag(m, f, protowire.Fixed32Type), math.Float32bits(value))
}

func (m Message) Double(f field, value float64) Message {
	return protowire.AppendFixed64(protowire.AppendTag(m, f, protowire.Fixed64Type), math.Float64bits(value))
}

func (m Message) Bytes(f field, value []byte) Message {
	return protowire.AppendBytes(protowire.AppendTag(m, f, protowire.BytesType), value)
}

func (m Message) Text(f field, value string) Message { return m.Bytes(f, []byte(value)) }

// All returns each value of a field of text, bytes or messages.
func (m Message) All(wanted field) (values []Message, err error) {
	for len(m) > 0 {
		f, kind, length := protowire.ConsumeField(m)
		if length < 0 {
			return nil, protowire.ParseError(length)
		}
		if f == wanted && kind == protowire.BytesType {
			_, _, tag := protowire.ConsumeTag(m)
			value, _ := protowire.ConsumeBytes(m[tag:])
			values = append(values, value)
		}
		m = m[length:]
	}
	return values, nil
}
