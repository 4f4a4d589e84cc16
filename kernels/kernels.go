// Package kernels runs Tanto's numeric kernels on a CPU or a CUDA GPU.
//
// It knows pointers and sizes, and nothing of models. A caller allocates
// device memory, uploads inputs, runs a list of calls and downloads results.
// Every device offers the same kernels with the same arguments, which
// internal/call/arguments.h lists, and a GPU adds those of fused.h. No kernel
// uses floating-point atomics, so results repeat bit for bit, whatever the
// number of threads.
//
// Kernels trust their arguments: check every index before it gets here.
package kernels

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"

	"github.com/tanto-repair/tanto/kernels/internal/call"
	"github.com/tanto-repair/tanto/kernels/internal/cpu"
	"github.com/tanto-repair/tanto/kernels/internal/cuda"
)

// Call is one run of a kernel.
type Call struct {
	Kernel string
	// Args are 8-byte slots: addresses (0 for an absent tensor), integers, and the bits of float64 values.
	Args []uint64
}

// Options choose a device. The zero value picks the best one present.
type Options struct {
	Device  string // "auto", "cpu" or "cuda"
	Threads int    // CPU threads; 0 uses every core, or a rank's share of them
	Path    string // one of CPUPaths; "" is the fastest
	// Precision is the number format of dense products' operands: "fp32" (the default), "bf16", or "tf32", which the CPU
	// treats as fp32. Sums and weights stay fp32.
	Precision string
	// Ranks, from [JoinRanks], connects the device to those of the other processes. Every rank must then call Open.
	Ranks *Ranks
}

// CPUPaths lists the instruction sets that this processor can run, fastest first.
func CPUPaths() []string { return cpu.Paths() }

// Open opens the device that the options ask for. "auto" takes the first GPU
// and falls back to the CPU, giving the cause in Reason.
func Open(options Options) (*Device, error) {
	options.Ranks = cmp.Or(options.Ranks, alone)
	d, err := openBackend(options)
	if err != nil {
		return nil, err
	}
	if d.ranks = options.Ranks; d.ranks.Count > 1 {
		if err := d.connect(); err != nil {
			return nil, errors.Join(err, d.Close())
		}
	}
	return d, nil
}

func (d *Device) connect() error {
	if same, err := d.ranks.Agree(d.Kind); err != nil {
		return err
	} else if !same {
		return fmt.Errorf("some ranks have a GPU and some have none; rank %d chose %s, since %s", d.ranks.Rank, d.Kind, d.Reason)
	}
	d.enter()
	defer d.leave()
	return d.backend.Connect(peers{d.ranks})
}

func openBackend(options Options) (*Device, error) {
	precision := cmp.Or(call.Precision(options.Precision), call.FP32)
	if precision != call.FP32 && precision != call.TF32 && precision != call.BF16 {
		return nil, fmt.Errorf("unknown precision %q; choose fp32, bf16 or tf32", precision)
	}
	reason := "the CPU was asked for"
	switch options.Device {
	case "cpu":
	case "", "auto", "cuda":
		gpu, err := cuda.Open(options.Ranks.local, precision)
		if err == nil {
			if reason = "a CUDA GPU is available"; gpu.Warning() != "" {
				reason += ", but " + gpu.Warning()
			}
			return &Device{backend: gpu, Kind: "cuda", Name: gpu.Name(), Reason: reason}, nil
		}
		if options.Device == "cuda" {
			return nil, fmt.Errorf("cannot use CUDA: %w", err)
		}
		reason = err.Error()
	default:
		return nil, fmt.Errorf("unknown device %q; choose auto, cpu or cuda", options.Device)
	}
	if options.Threads == 0 {
		options.Threads = max(1, runtime.GOMAXPROCS(0)/options.Ranks.sharers)
	}
	host, err := cpu.Open(options.Path, options.Threads, precision)
	if err != nil {
		return nil, err
	}
	return &Device{backend: host, Kind: "cpu", Name: host.Name(), Reason: reason}, nil
}
