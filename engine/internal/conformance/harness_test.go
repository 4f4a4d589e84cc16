package conformance

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"path"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/cpuid/v2"

	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/kernels"
)

type tensor = *program.Tensor

var testCUDA = os.Getenv("TANTO_TEST_DEVICE") == "cuda"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// poisoning fills fresh memory with NaN, so that a read of what nothing wrote shows.
type poisoning struct{ *kernels.Device }

func (d poisoning) Alloc(size int) (uint64, error) {
	address, err := d.Device.Alloc(size)
	if err != nil {
		return 0, err
	}
	return address, d.Upload(address, bytes.Repeat([]byte{0xff}, size))
}

func open(t *testing.T, options kernels.Options) program.Device {
	t.Helper()
	device, err := kernels.Open(options)
	must(t, err)
	t.Cleanup(func() { must(t, device.Close()) })
	return poisoning{device}
}

// onEachDevice runs a subtest for each back end under test.
func onEachDevice(t *testing.T, test func(*testing.T, program.Device)) {
	onEachDeviceIn(t, "fp32", test)
}

func onEachDeviceIn(t *testing.T, precision string, test func(*testing.T, program.Device)) {
	if testCUDA {
		t.Run("cuda", func(t *testing.T) { test(t, open(t, kernels.Options{Device: "cuda", Precision: precision})) })
		return
	}
	for _, name := range kernels.CPUPaths() {
		t.Run(name, func(t *testing.T) {
			test(t, open(t, kernels.Options{Device: "cpu", Path: name, Threads: 3, Precision: precision}))
		})
	}
}

// The processor's features come from a second source, so a path that the kernels fail to offer is missed here.
func TestEveryBackEndIsCovered(t *testing.T) {
	want := []string{"portable"}
	for name, supported := range map[string]bool{
		"avx512-bf16": cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512DQ, cpuid.AVX512BW, cpuid.AVX512BF16),
		"avx512":      cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512DQ),
		"avx2":        cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3),
		"neon":        runtime.GOARCH == "arm64",
	} {
		if supported {
			want = append(want, name)
		}
	}
	if build, _ := debug.ReadBuildInfo(); strings.Contains(build.String(), "widelanes") {
		want = append(want, "avx512-emulated")
	}
	if testCUDA {
		want = []string{"cuda"}
	}
	var covered []string
	onEachDevice(t, func(t *testing.T, device program.Device) {
		opened := device.(poisoning).Device
		if name := path.Base(t.Name()); opened.Kind == name || strings.Contains(opened.Name, name) {
			covered = append(covered, name)
		}
	})
	if slices.Sort(want); !slices.Equal(slices.Sorted(slices.Values(covered)), want) {
		t.Errorf("the tests run on %v, but this machine and build have %v", covered, want)
	}
}

// matrix is test data that float32 holds exactly.
type matrix struct {
	rows, width int
	values      []float64
}

func filled(rows, width int, value func() float64) matrix {
	m := matrix{rows, width, make([]float64, rows*width)}
	for i := range m.values {
		m.values[i] = float64(float32(value()))
	}
	return m
}

const bf16Bits = 8

// roundAll keeps so many significant bits of each value, in place, with ties to even.
func roundAll(values []float64, bits int) []float64 {
	for i, v := range values {
		fraction, exponent := math.Frexp(v)
		values[i] = math.Ldexp(math.RoundToEven(math.Ldexp(fraction, bits)), exponent-bits)
	}
	return values
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func normal(random *rand.Rand, rows, width int, spread float64) matrix {
	return filled(rows, width, func() float64 { return spread * random.NormFloat64() })
}

func convert[To, From float32 | float64](values []From) []To {
	converted := make([]To, len(values))
	for i, v := range values {
		converted[i] = To(v)
	}
	return converted
}

// relate declares and feeds a relation whose row r sums the sources rows[r].
func relate(p *program.Program, rows [][]int32, sources int) program.Sparse {
	var links ml.CSR
	links.Reset()
	for _, row := range rows {
		links.AddRow(row...)
	}
	links.Finish(sources)
	r := p.Sparse(program.Fixed(len(rows)), program.Fixed(sources))
	r.Feed((*program.CSR)(&links))
	return r
}

// runs cuts consecutive rows into runs of the given sizes.
func runs(sizes []int) (rows [][]int32, total int) {
	rows = make([][]int32, len(sizes))
	for i, size := range sizes {
		for range size {
			rows[i] = append(rows[i], int32(total))
			total++
		}
	}
	return rows, total
}

func column[T float32 | int32 | uint32](p *program.Program, values []T) tensor {
	input := p.Input(program.Fixed(len(values)), 1)
	program.Feed(input, values)
	return input
}

// bench is a program whose tensors lie between guards of NaN, which spoil a
// result that reads them and show a kernel that writes them.
type bench struct {
	*program.Program
	t       *testing.T
	device  program.Device
	buffers map[tensor]*program.Buffer
}

const guardFloats = 64

func newBench(t *testing.T, device program.Device) *bench {
	return &bench{program.New(), t, device, map[tensor]*program.Buffer{}}
}

func guard(floats int) []float32 { return slices.Repeat([]float32{float32(math.NaN())}, floats) }

func (b *bench) guarded(values []float32) program.Place {
	buffer, err := program.NewBuffer(b.device, slices.Concat(guard(guardFloats), values, guard(guardFloats)))
	must(b.t, err)
	b.t.Cleanup(buffer.Close)
	return program.Place{Buffer: buffer, Offset: guardFloats}
}

func (b *bench) input(m matrix) tensor {
	place := b.guarded(convert[float32](m.values))
	t := b.At(place, m.rows, m.width)
	b.buffers[t] = place.Buffer
	return t
}

// output makes a result land between guards.
func (b *bench) output(t tensor, size int) tensor {
	place := b.guarded(guard(size))
	t = b.Store(t, place)
	b.buffers[t] = place.Buffer
	return t
}

func (b *bench) run() {
	executable := b.Compile(b.device)
	b.t.Cleanup(executable.Close)
	must(b.t, executable.Run())
}

func (b *bench) read(t tensor) []float64 {
	b.t.Helper()
	all, err := b.buffers[t].Read()
	must(b.t, err)
	last := len(all) - guardFloats
	if !bytes.Equal(program.Bytes(slices.Concat(all[:guardFloats], all[last:])), program.Bytes(guard(2*guardFloats))) {
		b.t.Error("a kernel wrote outside its tensor")
	}
	return convert[float64](all[guardFloats:last])
}

func rootMeanSquare(values []float64) float64 {
	return math.Sqrt(dot(values, values) / float64(max(len(values), 1)))
}

func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

// tolerance is some hundreds of float32 roundings, relative to an element and to its tensor's scale.
const tolerance = 2e-5

// wantClose fails on NaN too.
func wantClose(t *testing.T, what string, got, want []float64, relative, absolute float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s has %d elements, want %d", what, len(got), len(want))
	}
	scale := rootMeanSquare(want)
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= relative*(math.Abs(want[i])+scale)+absolute) {
			t.Errorf("%s[%d] = %g, want %g", what, i, got[i], want[i])
			return
		}
	}
}

// opCase is an op, and the same function in float64.
type opCase struct {
	inputs    []matrix
	build     func(p *program.Program, in []tensor) tensor
	reference func(in [][]float64) []float64
}

// slope is the derivative of sum(weight * reference) along a direction in one input.
type slope struct {
	input     int
	direction []float64
	value     float64
}

// Small inputs are probed element by element. Large ones are probed along random
// directions, where one wrong element among a million still shows.
const (
	mostProbedElements = 150
	randomDirections   = 3
)

func (c opCase) values() [][]float64 {
	in := make([][]float64, len(c.inputs))
	for i, m := range c.inputs {
		in[i] = m.values
	}
	return in
}

func (c opCase) finiteDifferences(weight []float64, random *rand.Rand) (slopes []slope) {
	const step = 1e-6
	for i, m := range c.inputs {
		probes := len(m.values)
		if probes > mostProbedElements {
			probes = randomDirections
		}
		for probe := range probes {
			direction := make([]float64, len(m.values))
			if direction[probe] = 1; probes < len(m.values) {
				direction = normal(random, m.rows, m.width, 1).values
			}
			moved := func(by float64) []float64 {
				in := c.values()
				in[i] = slices.Clone(in[i])
				for j := range direction {
					in[i][j] += by * direction[j]
				}
				return c.reference(in)
			}
			change, behind := moved(step), moved(-step)
			for j := range change {
				change[j] -= behind[j]
			}
			slopes = append(slopes, slope{i, direction, dot(weight, change) / (2 * step)})
		}
	}
	return slopes
}

// check holds every back end to the reference: values, gradients, and guards.
func (c opCase) check(t *testing.T) {
	if c.checkIn(t, "fp32"); testCUDA {
		c.checkTensorCores(t)
	}
}

func (c opCase) checkIn(t *testing.T, precision string) {
	random, want := rand.New(rand.NewPCG(3, 4)), c.reference(c.values())
	weight := normal(random, len(want), 1, 1)
	if precision == "bf16" {
		roundAll(weight.values, bf16Bits)
	}
	slopes := c.finiteDifferences(weight.values, random)
	onEachDeviceIn(t, precision, func(t *testing.T, device program.Device) {
		b := newBench(t, device)
		in := make([]tensor, len(c.inputs))
		for i, m := range c.inputs {
			in[i] = b.input(m)
		}
		out := c.build(b.Program, in)
		gradients := b.Gradients(out, b.input(matrix{len(want) / out.Width(), out.Width(), weight.values}), in...)
		out = b.output(out, len(want))
		for i, m := range c.inputs {
			gradients[i] = b.output(gradients[i], len(m.values))
		}
		b.run()

		wantClose(t, "result", b.read(out), want, tolerance, 0)
		got := make([][]float64, len(in))
		for i, m := range c.inputs {
			wantClose(t, "input after the run", b.read(in[i]), m.values, 0, 0)
			got[i] = b.read(gradients[i])
		}
		for _, s := range slopes {
			gradient := got[s.input]
			value, scale := dot(gradient, s.direction), rootMeanSquare(gradient)*math.Sqrt(dot(s.direction, s.direction))
			if !(math.Abs(value-s.value) <= tolerance*(math.Abs(s.value)+scale)+1e-7) {
				t.Fatalf("the gradient of input %d gives slope %g, finite differences give %g", s.input, value, s.value)
			}
		}
	})
}
