//go:build cuda

package cuda

// #include "../call/launch.h"
import "C"

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/tanto-repair/tanto/kernels/internal/call"
)

// This file compares each tensor-core kernel with the plain one when a GPU is opened, since a driver may
// compile them for a chip on which they have never run.

const (
	// No tensor of the test has more rows or columns than this. It is no multiple of a tile, so partial tiles are tested
	// too.
	testSide   = 40
	testFloats = 2048
	// testError is the tolerance: a few roundings to bfloat16. An element in the wrong place gives an error near 1.
	testError = 0.03
)

// testMemory hands out tensors from one allocation, which starts as random values.
type testMemory struct {
	base    uint64
	content []float32
	used    int
}

func (m *testMemory) tensor() *C.float {
	m.used += testFloats
	return (*C.float)(unsafe.Add(nil, m.base+uint64(4*(m.used-testFloats))))
}

func (m *testMemory) values(tensor *C.float) []float32 {
	return m.content[(address(tensor, 0)-m.base)/4:][:testSide*testSide]
}

func (m *testMemory) integers(values ...int32) *C.int32_t {
	tensor := m.tensor()
	for i, value := range values {
		m.values(tensor)[i] = math.Float32frombits(uint32(value))
	}
	return (*C.int32_t)(unsafe.Pointer(tensor))
}

func (m *testMemory) bytes() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&m.content[0])), 4*len(m.content))
}

func callOf[T any](kernel string, args T) call.Call {
	return call.Call{Kernel: kernel, Args: slices.Clone(unsafe.Slice((*uint64)(unsafe.Pointer(&args)), unsafe.Sizeof(args)/8))}
}

// comparison is a result of a tensor-core kernel, and the plain one's.
type comparison struct {
	what      string
	got, want *C.float
}

func (m *testMemory) compare(what string) comparison { return comparison{what, m.tensor(), m.tensor()} }

func testCalls(m *testMemory) ([]call.Call, []comparison) {
	x, y, z, rows := m.tensor(), m.tensor(), m.tensor(), C.row_groups{count: 1, ends: [C.MAX_GROUPS]size{testSide}}
	cast, partials := (*C.float)(unsafe.Add(unsafe.Pointer(m.tensor()), C.BF16_TAG)), m.tensor()
	product, transposed, weights := m.compare("product"), m.compare("transposed product"), m.compare("weight gradient")
	calls := []call.Call{
		callOf("cast", C.cast_args{out: cast, x: y, rows: testSide, width: testSide}),
		callOf("weight_partials", C.weight_partials_args{partials: partials, x: x, dy: y, slice_rows: testSide, depth: testSide, width: testSide, groups: rows}),
		callOf("weight_totals", C.weight_totals_args{dw: weights.got, partials: partials, slice_rows: testSide, depth: testSide, width: testSide, groups: rows}),
		callOf("linear_grad", C.linear_grad_args{dw: weights.want, x: x, dy: y, depth: testSide, width: testSide, groups: rows}),
	}
	for flag, c := range []comparison{product, transposed} {
		fused := withTerm(bare(c.got, testSide, testSide), C.fused_term{x: x, with: cast, depth: testSide})
		fused.groups, fused.transposed = rows, size(flag)
		calls = append(calls, callOf("product", fused),
			callOf("linear", C.linear_args{out: c.want, x: x, w: y, depth: testSide, width: testSide, transposed: size(flag), groups: rows}))
	}
	all := []comparison{product, transposed, weights}

	segments, logSum, expected := m.integers(0, 7, testSide), m.tensor(), m.tensor()
	for _, heads := range []size{1, testSide / 8} { // one for each form of the kernels
		in := C.attention_inputs{
			query: x, key: y, value: z, query_offsets: segments, key_offsets: segments,
			segments: 2, query_rows: testSide, key_rows: testSide, width: testSide, heads: heads,
		}
		out, dquery := m.compare("attention"), m.compare("gradient of attention's queries")
		dkey, dvalue := m.compare("gradient of attention's keys"), m.compare("gradient of attention's values")
		calls = append(calls,
			callOf("tiled_attention", C.attention_args{out: out.got, log_sum: logSum, in: in}),
			callOf("tiled_attention_grad", C.attention_grad_args{dquery: dquery.got, dkey: dkey.got, dvalue: dvalue.got, dy: x, out: out.got, log_sum: logSum, in: in}),
			callOf("attention", C.attention_args{out: out.want, log_sum: logSum, in: in}),
			callOf("attention_grad", C.attention_grad_args{
				dquery: dquery.want, dkey: dkey.want, dvalue: dvalue.want, expected: expected, dy: x, out: out.want, log_sum: logSum, in: in,
			}))
		all = append(all, out, dquery, dkey, dvalue)
	}
	return calls, all
}

// selfTest names the first result of the tensor cores that is wrong, if there is one.
func (d *Device) selfTest() (wrong string, err error) {
	const tensors = 32
	random, m := rand.New(rand.NewPCG(1, 2)), &testMemory{content: make([]float32, tensors*testFloats)}
	for i := range m.content {
		m.content[i] = float32(random.NormFloat64())
	}
	if m.base, err = d.Alloc(len(m.bytes())); err != nil {
		return "", err
	}
	calls, comparisons := testCalls(m)
	if err := errors.Join(d.Upload(m.base, m.bytes()), d.Run(calls), d.Download(m.bytes(), m.base), d.Free(m.base)); err != nil {
		return "", fmt.Errorf("test the tensor cores: %w", err)
	}
	for _, c := range comparisons {
		var misses, squares float64
		for i, want := range m.values(c.want) {
			miss := float64(m.values(c.got)[i] - want)
			misses, squares = misses+miss*miss, squares+float64(want*want)
		}
		if !(math.Sqrt(misses/squares) <= testError) {
			return c.what, nil
		}
	}
	return "", nil
}
