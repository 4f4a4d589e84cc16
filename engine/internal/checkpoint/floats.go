package checkpoint

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/nlpodyssey/safetensors"

	"github.com/tanto-repair/tanto/engine/internal/program"
)

// encodeFloats rounds to the nearest bfloat16, ties to even.
func encodeFloats(values []float32, precision safetensors.DType) []byte {
	if precision == safetensors.F32 {
		return program.Bytes(values)
	}
	encoded := make([]byte, 0, 2*len(values))
	for _, value := range values {
		bits := math.Float32bits(value)
		encoded = binary.LittleEndian.AppendUint16(encoded, uint16((bits+0x7fff+bits>>16&1)>>16))
	}
	return encoded
}

func decodeFloats(values []float32, encoded []byte, precision safetensors.DType) {
	if precision == safetensors.F32 {
		copy(program.Bytes(values), encoded)
		return
	}
	for i, half := range unsafe.Slice((*[2]byte)(unsafe.Pointer(unsafe.SliceData(encoded[:2*len(values)]))), len(values)) {
		values[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(half[:])) << 16)
	}
}

func allFinite(values []float32) bool {
	const exponent = 0x7f800000
	var carried uint32 // an exponent of all ones carries into the sign's place
	for _, value := range values {
		carried |= math.Float32bits(value)&exponent + 1<<23
	}
	return carried>>31 == 0
}
