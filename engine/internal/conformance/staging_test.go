package conformance

import (
	"errors"
	"slices"
	"testing"

	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/kernels"
)

func TestKindsPastTheirOffsetsAreRefused(t *testing.T) {
	p := program.New()
	x := p.Input(program.Fixed(1), 4)
	segments := p.Segments(program.Fixed(1), x.Rows())
	mask := program.AttentionMask{Queries: segments, Keys: segments, Kinds: p.PairKinds(4)}
	p.Keep(p.Attention(x, x, x, x, 1, mask))
	program.Feed(x, make([]float32, 4))
	segments.Feed([]int32{0, 1})
	mask.Kinds.Feed(make([]byte, 1<<31), []int32{0}) // untouched, and so not resident
	if err := p.Compile(portable(t)).Run(); !errors.Is(err, kernels.ErrOutOfMemory) {
		t.Errorf("the run gave %v", err)
	}
}

// A GPU's large inputs are copied in parts.
func TestLargeInputsArriveWhole(t *testing.T) {
	values := convert[float32](normal(seeded(), 1_000_003, 1, 1).values)
	onEachDevice(t, func(t *testing.T, device program.Device) {
		b := newBench(t, device)
		small, large := b.output(column(b.Program, values[:3]), 3), b.output(column(b.Program, values), len(values))
		b.run()
		wantClose(t, "inputs", slices.Concat(b.read(small), b.read(large)), convert[float64](slices.Concat(values[:3], values)), 0, 0)
	})
}

func TestFreeingOtherMemoryKeepsACapturedRun(t *testing.T) {
	needsGPU(t)
	device, p := open(t, kernels.Options{Device: "cuda"}), program.New()
	x := column(p, []float32{3})
	out := p.Multiply(p.Multiply(x, x), x)
	p.Keep(out)
	run := p.Compile(device)
	defer run.Close()
	launchesOfARun := func() int {
		before := device.Launches()
		must(t, run.Run())
		got, err := run.Read(out, nil)
		must(t, err)
		wantClose(t, "result", convert[float64](got), []float64{27}, 0, 0)
		return device.Launches() - before
	}
	launchesOfARun()
	launchesOfARun() // captures
	other, err := program.EmptyBuffer(device, 1)
	must(t, err)
	other.Close()
	if launches := launchesOfARun(); launches != 0 {
		t.Errorf("after another buffer is freed, the run launches %d kernels outside its graph", launches)
	}
	run.Close()
	if launchesOfARun() == 0 {
		t.Error("a graph outlived its own memory")
	}
}
