package conformance

import (
	"slices"
	"testing"

	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/kernels"
)

// No model builds this op, so the test calls its kernel.
func TestRoundToBF16(t *testing.T) {
	const rows, width = 9, 37
	x := normal(seeded(), rows, width, 1).values
	x[0], x[1] = 1+0x1p-8, 1+3*0x1p-8 // ties, which go down and up to the even neighbour
	onEachDevice(t, func(t *testing.T, device program.Device) {
		values := convert[float32](x)
		address, err := device.Alloc(4 * len(values))
		must(t, err)
		defer device.Free(address)
		must(t, device.Upload(address, program.Bytes(values)))
		must(t, device.Run([]kernels.Call{{Kernel: "round_bf16", Args: []uint64{address, rows, width}}}))
		must(t, device.Download(program.Bytes(values), address))
		wantClose(t, "rounded", convert[float64](values), roundAll(slices.Clone(x), bf16Bits), 0, 0)
	})
}
