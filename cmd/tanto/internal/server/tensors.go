package server

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
)

// This file reads and writes the tensors of the Open Inference Protocol, as JSON and by its binary extension.
// In that, a body is JSON followed by the tensors' bytes, and this header gives the length of the JSON.
const jsonLengthHeader = "Inference-Header-Content-Length"

type tensor struct {
	Name       string           `json:"name"`
	Datatype   string           `json:"datatype"`
	Shape      []int            `json:"shape"`
	Parameters tensorParameters `json:"parameters,omitzero"`
	Data       any              `json:"data,omitempty"`
}

type tensorParameters struct {
	// BinarySize is the number of the tensor's bytes after the JSON.
	BinarySize *int `json:"binary_data_size,omitempty"`
	// Binary is set on a requested output.
	Binary *bool `json:"binary_data,omitempty"`
}

func splitBody(header http.Header, body []byte) (text, raw []byte, err error) {
	given := header.Get(jsonLengthHeader)
	if given == "" {
		return body, nil, nil
	}
	length, err := strconv.Atoi(given)
	if err != nil || length < 1 || length > len(body) {
		return nil, nil, fmt.Errorf("%s is %q; it must be the length of the JSON before the binary tensors, 1 to %d", jsonLengthHeader, given, len(body))
	}
	return body[:length], body[length:], nil
}

// values returns a tensor's elements in row-major order, as strings and float64s. A binary tensor
// is read from the start of raw, and rest is what follows it.
func (t tensor) values(raw []byte) (values []any, rest []byte, err error) {
	size := t.Parameters.BinarySize
	if size == nil {
		if t.Data == nil {
			return nil, nil, errors.New(`it has neither "data" nor a "binary_data_size"`)
		}
		return flatten(nil, t.Data), raw, nil
	} else if *size < 0 || *size > len(raw) {
		return nil, nil, fmt.Errorf("its binary_data_size is %d, but %d bytes are left after the JSON, whose length %s gives", *size, len(raw), jsonLengthHeader)
	}
	decode, known := binaryDecoders[t.Datatype]
	if !known {
		return nil, nil, fmt.Errorf("its datatype is %q; binary data must be BYTES or integers", t.Datatype)
	}
	if values, err = decode(raw[:*size]); err != nil {
		return nil, nil, err
	}
	count := 1
	for _, length := range t.Shape {
		count *= length
	}
	if count != len(values) {
		return nil, nil, fmt.Errorf("its shape is %v, but its binary data has %d values", t.Shape, len(values))
	}
	return values, raw[*size:], nil
}

func flatten(values []any, data any) []any {
	list, isList := data.([]any)
	if !isList {
		return append(values, data)
	}
	for _, element := range list {
		values = flatten(values, element)
	}
	return values
}

var binaryDecoders = map[string]func([]byte) ([]any, error){
	"BYTES": decodeStrings,
	"INT8":  decodeIntegers[int8], "INT16": decodeIntegers[int16], "INT32": decodeIntegers[int32], "INT64": decodeIntegers[int64],
	"UINT8": decodeIntegers[uint8], "UINT16": decodeIntegers[uint16], "UINT32": decodeIntegers[uint32], "UINT64": decodeIntegers[uint64],
}

// decodeStrings reads strings that each follow their length, in four bytes.
func decodeStrings(raw []byte) (values []any, err error) {
	for len(raw) > 0 {
		if len(raw) < 4 || int64(binary.LittleEndian.Uint32(raw)) > int64(len(raw)-4) {
			return nil, fmt.Errorf("its binary data ends inside string %d; each string must follow its length, in four little-endian bytes", len(values))
		}
		end := 4 + int(binary.LittleEndian.Uint32(raw))
		values, raw = append(values, string(raw[4:end])), raw[end:]
	}
	return values, nil
}

func decodeIntegers[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64](raw []byte) (values []any, err error) {
	var value T
	for element := range slices.Chunk(raw, binary.Size(value)) {
		if _, err := binary.Decode(element, binary.LittleEndian, &value); err != nil {
			return nil, fmt.Errorf("its binary data has %d bytes, which is no multiple of %d", len(raw), binary.Size(value))
		}
		values = append(values, float64(value))
	}
	return values, nil
}

func asInteger(value any) (int, bool) {
	number, isNumber := value.(float64)
	return int(number), isNumber && number == math.Trunc(number) && math.Abs(number) <= math.MaxInt32
}

func encodeStrings(values []string) (raw []byte) {
	for _, value := range values {
		raw = append(binary.LittleEndian.AppendUint32(raw, uint32(len(value))), value...)
	}
	return raw
}

// binaryAnswer sends an answer as JSON, followed by the bytes of its tensors.
func binaryAnswer(answer any, raw []byte) (http.HandlerFunc, error) {
	text, err := json.Marshal(answer)
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Length", strconv.Itoa(len(text)+len(raw)))
		w.Header().Set(jsonLengthHeader, strconv.Itoa(len(text)))
		_, _ = w.Write(append(text, raw...)) // a client that has gone can be told nothing
	}, err
}
