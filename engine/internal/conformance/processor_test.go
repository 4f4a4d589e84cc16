package conformance

import (
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/kernels"
)

func TestArm64ChoosesNEON(t *testing.T) {
	if runtime.GOARCH != "arm64" {
		t.Skip("skipped: run make test-arm64")
	}
	device, err := kernels.Open(kernels.Options{Device: "cpu"})
	must(t, err)
	defer device.Close()
	if !strings.Contains(device.Name, "neon") {
		t.Errorf("the default device is %q", device.Name)
	}
}

func TestCPUKernelsFlushDenormals(t *testing.T) {
	if testCUDA || runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		t.Skip("skipped: only the kernels for x86-64 and arm64 flush denormals")
	}
	const rows, width = 1000, 128 // enough to give the pool's threads work
	constant := func(value float64) matrix { return filled(rows, width, func() float64 { return value }) }
	onEachDevice(t, func(t *testing.T, device program.Device) {
		// The calling thread runs kernels too, and must get its own mode back.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()

		b := newBench(t, device)
		small, denormal, large := constant(1e-20), constant(1e-40), constant(1e20)
		result := b.output(b.Multiply(b.input(small), b.input(small)), rows*width)
		operand := b.output(b.Multiply(b.input(denormal), b.input(large)), rows*width)
		b.run()

		if x := float32(small.values[0]); math.Float32bits(x*x) == 0 {
			t.Error("Go code flushes denormals after a run")
		}
		zeros := make([]float64, rows*width)
		wantClose(t, "a denormal result", b.read(result), zeros, 0, 0)
		wantClose(t, "the product of a denormal operand", b.read(operand), zeros, 0, 0)
	})
}
