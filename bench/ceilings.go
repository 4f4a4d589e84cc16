package bench

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"
	"unsafe"

	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/kernels"
)

// Ceilings are the device's measured limits.
type Ceilings struct {
	// OperationsPerSecond is the better of arithmetic on registers alone and one large product.
	OperationsPerSecond float64 `json:"operations_per_second"`
	// BytesPerSecond counts the reads and writes of a copy as large as the step's memory.
	// An op whose data stays in a cache can beat it.
	BytesPerSecond float64 `json:"bytes_per_second"`
}

// rate averages a cost over the steps, and compares it with the ceiling that allows it less.
func (c Ceilings) rate(cost engine.Cost, steps int) Op {
	cost.Calls, cost.Launches, cost.Operations, cost.Bytes = cost.Calls/steps, cost.Launches/steps, cost.Operations/steps, cost.Bytes/steps
	cost.Seconds /= float64(steps)
	arithmetic, traffic := float64(cost.Operations)/c.OperationsPerSecond, float64(cost.Bytes)/c.BytesPerSecond
	if arithmetic > traffic {
		return Op{cost, "arithmetic", arithmetic / cost.Seconds}
	}
	return Op{cost, "bandwidth", traffic / cost.Seconds}
}

const (
	largestCopy = 1 << 30
	// noiseFloats is the run of random values that fills a buffer. Zeros can run faster than data.
	noiseFloats = 1 << 18
)

// measureCeilings spends about `each` on each of three measurements.
func measureCeilings(device *kernels.Device, stepBytes int, each time.Duration) (c Ceilings, err error) {
	const chunk = 4 * noiseFloats
	half := uint64(max(1, min(stepBytes, largestCopy)/(2*chunk)) * chunk)
	from, err := device.Alloc(2 * int(half))
	if err != nil {
		return c, err
	}
	defer device.Free(from)
	noise := make([]float32, noiseFloats)
	for i := range noise {
		noise[i] = float32(rand.NormFloat64())
	}
	for at := uint64(0); at < 2*half; at += chunk {
		if err := device.Upload(from+at, unsafe.Slice((*byte)(unsafe.Pointer(&noise[0])), chunk)); err != nil {
			return c, err
		}
	}
	to := from + half

	// best doubles a call's size until it lasts long enough to time, and returns its best rate.
	best := func(size, largest uint64, call func(size uint64) (kernels.Call, uint64)) (rate float64) {
		for began, runs := time.Now(), 0; err == nil && (runs < 2 || time.Since(began) < each); runs++ {
			next, work := call(size)
			start := time.Now()
			if err = device.Run([]kernels.Call{next}); err == nil {
				err = device.Download(nil, from)
			}
			took := time.Since(start)
			if rate = max(rate, float64(work)/took.Seconds()); took < each/20 {
				size = min(2*size, largest)
			}
		}
		return rate
	}
	c.BytesPerSecond = best(half, half, func(bytes uint64) (kernels.Call, uint64) {
		return kernels.Call{Kernel: "combine", Args: []uint64{to, from, 0, bytes / 512, 128, 0, math.Float64bits(1)}}, 2 * bytes
	})
	registers := best(1<<27, 1<<50, func(operations uint64) (kernels.Call, uint64) {
		return kernels.Call{Kernel: "peak", Args: []uint64{to, operations}}, operations
	})
	operand, result := from, to
	if err == nil && device.Offers("cast") {
		// The products of such a step take bfloat16, which the lowest bit of an address marks.
		operand, result = to+1, from+1
		err = device.Run([]kernels.Call{{Kernel: "cast", Args: []uint64{operand, from, half / 512, 128}}})
	}
	product := best(128, uint64(math.Sqrt(float64(half/4)))&^127, func(side uint64) (kernels.Call, uint64) {
		args := append([]uint64{result, operand, operand, 0, 0, 0, 0, side, side, 0, 0, 1}, slices.Repeat([]uint64{side}, 8)...)
		return kernels.Call{Kernel: "linear", Args: args}, 2 * side * side * side
	})
	c.OperationsPerSecond = max(registers, product)
	return c, err
}
