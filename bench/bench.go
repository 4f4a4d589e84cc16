// Package bench measures how fast Tanto trains and infers, and where the time goes.
// docs/performance.md gives the method and the figures.
package bench

import (
	"cmp"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/kernels"
)

// Options say what to measure.
type Options struct {
	Model engine.Options
	// Inference times the forward pass and loss, in place of whole training steps.
	Inference bool
	// Duration is about how long to time whole steps. The profile takes a quarter as long again.
	Duration time.Duration
	// Prepacked, unless 0, adds a second timing: of so many batches, packed before the clock starts and repeated.
	Prepacked int
	// InputOnly times reading and collating alone, as with a device that takes no time.
	InputOnly bool
}

// Result is the speed of whole steps, from waiting for the batch to reading the loss.
type Result struct {
	GraphsPerSecond float64 `json:"graphs_per_second"`
	NodesPerSecond  float64 `json:"nodes_per_second"`
	Steps           int     `json:"steps"`
	Seconds         float64 `json:"seconds"`
	// MillisecondsPerStep is the mean.
	MillisecondsPerStep float64 `json:"ms_per_step"`
	// UncapturedSteps counts the steps of a GPU that launched kernels outside a replayed CUDA graph.
	UncapturedSteps int `json:"uncaptured_steps"`
	// WaitingShare is the share of the time spent waiting for batches to be packed.
	WaitingShare float64 `json:"waiting_share"`
	// GraphsPerCPUSecond divides by the processor time of the whole process. With InputOnly, it is the rate of one core.
	GraphsPerCPUSecond float64 `json:"graphs_per_cpu_second"`
	// Allocations counts Go's in the timed steps, those of shuffling each new epoch included.
	Allocations int `json:"allocations"`
	// DeviceBytes counts the weights, the optimiser's state and the step's planned memory.
	DeviceBytes int `json:"device_bytes"`
	// PeakBytes is the process's peak resident memory, before the ceilings are measured.
	PeakBytes int `json:"peak_bytes"`

	// Prepacked is the second timing, if Options asks for one.
	Prepacked *Timing `json:"prepacked,omitempty"`

	// LaunchesPerStep adds up those of Ops.
	LaunchesPerStep int      `json:"launches_per_step"`
	Ceilings        Ceilings `json:"ceilings"`
	// Ops gives each kernel's mean for one step, slowest first.
	Ops []Op `json:"ops"`
}

// Timing has the fields of a Result that tell the speed.
type Timing struct {
	GraphsPerSecond     float64 `json:"graphs_per_second"`
	NodesPerSecond      float64 `json:"nodes_per_second"`
	Steps               int     `json:"steps"`
	MillisecondsPerStep float64 `json:"ms_per_step"`
	UncapturedSteps     int     `json:"uncaptured_steps"`
}

// Op is a kernel's cost, and how close it comes to the ceiling that bounds it.
type Op struct {
	engine.Cost
	Bound          string  `json:"bound"` // "arithmetic" or "bandwidth"
	ShareOfCeiling float64 `json:"share_of_ceiling"`
}

const (
	// The first pass over some batches plans memory, which drops a GPU's captured graphs. In the second
	// it sees each shape once, and in the third it captures them.
	warmupPasses = 3
	fewestSteps  = 3
)

// Measure times a fresh model on the set's training graphs.
func Measure(device *kernels.Device, set *engine.Data, options Options) (*Result, error) {
	benchmark, err := engine.NewBenchmark(device, set, options.Model, options.Inference)
	if err != nil {
		return nil, err
	}
	defer benchmark.Close()
	if options.InputOnly {
		return timeSteps(benchmark.Skip, device, warmupPasses, options.Duration)
	}
	result, err := timeSteps(benchmark.Step, device, warmupPasses, options.Duration)
	if err == nil && options.Prepacked != 0 {
		result.Prepacked, err = timePrepacked(benchmark, device, options)
	}
	if err != nil {
		return nil, err
	}
	var costs []engine.Cost
	steps := 0
	for more := until(device.Ranks(), options.Duration/4); steps == 0 || more(); steps++ {
		if _, err := benchmark.Profile(&costs); err != nil {
			return nil, err
		}
	}
	result.DeviceBytes = benchmark.Bytes()
	_, result.PeakBytes = resourceUsage()
	benchmark.Close() // so that the ceilings' buffer does not raise the process's peak
	if result.Ceilings, err = measureCeilings(device, result.DeviceBytes, options.Duration/20); err != nil {
		return nil, err
	}
	for _, cost := range costs {
		op := result.Ceilings.rate(cost, steps)
		result.Ops = append(result.Ops, op)
		result.LaunchesPerStep += op.Launches
	}
	slices.SortFunc(result.Ops, func(a, b Op) int { return cmp.Compare(b.Seconds, a.Seconds) })
	return result, nil
}

// until gives all ranks the same answer to whether there is time left.
func until(ranks *kernels.Ranks, duration time.Duration) (more func() bool) {
	began, left := time.Now(), []float64{0}
	return func() bool {
		left[0] = (duration - time.Since(began)).Seconds()
		return ranks.Sum(left) == nil && left[0] > 0
	}
}

func timePrepacked(benchmark *engine.Benchmark, device *kernels.Device, options Options) (*Timing, error) {
	if err := benchmark.Prepack(options.Prepacked); err != nil {
		return nil, err
	}
	// One more step runs the batch that was staged before.
	r, err := timeSteps(benchmark.Step, device, 1+warmupPasses*options.Prepacked, options.Duration)
	if err != nil {
		return nil, err
	}
	return &Timing{r.GraphsPerSecond, r.NodesPerSecond, r.Steps, r.MillisecondsPerStep, r.UncapturedSteps}, nil
}

func timeSteps(next func() (engine.Step, error), device *kernels.Device, warmupSteps int, duration time.Duration) (*Result, error) {
	// A GPU warms up for longer: to capture the usual shapes, to raise its clock, and to use up the batches that were packed while it started.
	ranks, onGPU := device.Ranks(), device.Replays()
	for steps, more := 0, until(ranks, duration/2); steps < warmupSteps || onGPU && more(); steps++ {
		if _, err := next(); err != nil {
			return nil, err
		}
	}
	var (
		result        = &Result{}
		graphs, nodes int
		waited        time.Duration
		before, after runtime.MemStats
	)
	runtime.ReadMemStats(&before)
	cpuBefore, _ := resourceUsage()
	for began, more := time.Now(), until(ranks, duration); result.Steps < fewestSteps || more(); result.Steps++ {
		launches := device.Launches()
		step, err := next()
		if err != nil {
			return nil, err
		}
		if onGPU && device.Launches() != launches {
			result.UncapturedSteps++
		}
		graphs, nodes, waited = graphs+step.Graphs, nodes+step.Nodes, waited+step.Waited
		result.Seconds = time.Since(began).Seconds()
	}
	cpuAfter, peakBytes := resourceUsage()
	runtime.ReadMemStats(&after)
	result.GraphsPerCPUSecond, result.PeakBytes = float64(graphs)/max(cpuAfter-cpuBefore, time.Microsecond).Seconds(), peakBytes
	result.GraphsPerSecond, result.NodesPerSecond = float64(graphs)/result.Seconds, float64(nodes)/result.Seconds
	result.MillisecondsPerStep = 1e3 * result.Seconds / float64(result.Steps)
	result.WaitingShare, result.Allocations = waited.Seconds()/result.Seconds, int(after.Mallocs-before.Mallocs)
	return result, nil
}

func resourceUsage() (cpu time.Duration, peakResidentBytes int) {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it cannot fail for one's own process
	cpu = time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	if runtime.GOOS == "darwin" {
		return cpu, int(usage.Maxrss)
	}
	return cpu, int(usage.Maxrss) << 10
}
