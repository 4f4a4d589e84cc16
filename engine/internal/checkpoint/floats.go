package checkpoint

import (
	"encoding/binary"
	"math"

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

// decodeFloats also reports whether all the values are finite. To test that without a branch it adds one to
// each exponent: that of an infinity or a NaN is all ones, and overflows into the sign bit.
func decodeFloats(values []float32, encoded []byte, precision safetensors.DType) (finite bool) {
	const exponents, ones, signs = 0x7f800000_7f800000, 0x00800000_00800000, 0x80000000_80000000
	var carried uint64
	if to := program.Bytes(values); precision == safetensors.F32 {
		copy(to, encoded)
	} else {
		// Four at a time, since this is on the path of every cold start.
		for ; len(to) >= 16 && len(encoded) >= 8; to, encoded = to[16:], encoded[8:] {
			four := binary.LittleEndian.Uint64(encoded)
			first, second := four&0xffff<<16|four>>16<<48, four>>32&0xffff<<16|four>>48<<48
			binary.LittleEndian.PutUint64(to, first)
			binary.LittleEndian.PutUint64(to[8:], second)
			carried |= (first&exponents + ones) | (second&exponents + ones)
		}
		values = values[len(values)-len(to)/4:]
		for i := range values {
			values[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(encoded[2*i:])) << 16)
		}
	}
	for _, value := range values {
		carried |= uint64(math.Float32bits(value))&exponents + ones
	}
	return carried&signs == 0
}
