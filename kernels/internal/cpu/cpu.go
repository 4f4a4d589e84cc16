// Package cpu runs the kernels as threaded C, written once over vectors and
// compiled once per instruction set.
package cpu

/*
#cgo CFLAGS: -O3 -Wall -Wextra -Wno-unused-parameter
#cgo widelanes CFLAGS: -DWIDE_LANES -Wno-psabi
#cgo sanitize CFLAGS: -O1 -fsanitize=address
#cgo sanitize LDFLAGS: -fsanitize=address
#cgo LDFLAGS: -lm -lpthread
#include <stdlib.h>
#include "dispatch.h"
*/
import "C"

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/tanto-repair/tanto/kernels/internal/call"
	"github.com/tanto-repair/tanto/kernels/internal/hostmem"
)

const maxThreads = 1024

// Device is the processor, with one instruction set and a pool of threads.
type Device struct {
	path     C.cpu_path
	pool     *C.pool
	calls    []C.cpu_call
	launches int
	ranks    call.Ranks
}

func paths() []C.cpu_path {
	var all [C.MAX_PATHS]C.cpu_path
	return all[:C.cpu_paths(&all[0])]
}

// Paths names the instruction sets that this processor can run, fastest first.
func Paths() []string {
	var names []string
	for _, path := range paths() {
		names = append(names, C.GoString(path.name))
	}
	return names
}

// Open starts the threads. An empty path means the fastest.
func Open(path string, threads int, precision call.Precision) (*Device, error) {
	index := 0
	if path != "" {
		if index = slices.Index(Paths(), path); index < 0 {
			return nil, fmt.Errorf("this processor has no kernel path %q; it can run %s", path, strings.Join(Paths(), ", "))
		}
	}
	if threads < 1 || threads > maxThreads {
		return nil, fmt.Errorf("cannot use %d threads; the limit is 1 to %d", threads, maxThreads)
	}
	bf16 := C.int(0)
	if precision == call.BF16 {
		bf16 = 1
	}
	pool := C.pool_open(C.int(threads), bf16)
	if pool == nil {
		return nil, fmt.Errorf("the system refused to start %d threads, or their memory", threads)
	}
	return &Device{path: paths()[index], pool: pool}, nil
}

func (d *Device) Name() string {
	threads := fmt.Sprintf("%d threads", C.pool_threads(d.pool))
	if C.pool_threads(d.pool) == 1 {
		threads = "1 thread"
	}
	return C.GoString(d.path.name) + ", " + threads
}

func (d *Device) Warning() string { return "" }

func (d *Device) Level() call.Level { return call.Plain }

func (d *Device) Replays() bool { return false }

func (d *Device) Launches() int { return d.launches }

func (d *Device) Alloc(bytes int) (uint64, error) {
	if err := hostmem.Check(bytes); err != nil {
		return 0, err
	}
	memory := C.cpu_alloc(C.size_t(max(bytes, 1)))
	if memory == nil {
		return 0, fmt.Errorf("allocate %d MB: %w", bytes>>20, call.ErrOutOfMemory)
	}
	return uint64(uintptr(memory)), nil
}

// pointer is sound because addresses come from C's heap, which never moves.
func pointer(address uint64) unsafe.Pointer { return unsafe.Add(nil, address) }

func (d *Device) Free(address uint64) error {
	C.free(pointer(address))
	return nil
}

func (d *Device) Upload(address uint64, from []byte) error {
	copy(unsafe.Slice((*byte)(pointer(address)), len(from)), from)
	return nil
}

func (d *Device) Fill(address uint64, bytes int, write func([]byte)) error {
	write(unsafe.Slice((*byte)(pointer(address)), bytes))
	return nil
}

func (d *Device) Download(to []byte, address uint64) error {
	copy(to, unsafe.Slice((*byte)(pointer(address)), len(to)))
	return nil
}

// Run makes one cgo call for the whole list.
func (d *Device) Run(calls []call.Call) error {
	d.calls = slices.Grow(d.calls[:0], len(calls))[:len(calls)]
	for i, c := range calls {
		kernel, err := call.Number(c)
		if err != nil {
			return err
		}
		d.calls[i].kernel = C.int64_t(kernel)
		copy((*[C.MAX_SLOTS]uint64)(unsafe.Pointer(&d.calls[i].args))[:], c.Args)
	}
	d.launches += len(calls)
	C.cpu_run(d.pool, d.path.run, unsafe.SliceData(d.calls), C.int64_t(len(calls)))
	return nil
}

func (d *Device) Connect(ranks call.Ranks) error {
	d.ranks = ranks
	return nil
}

// SumRanks always blocks. Summing in the background would gain nothing, since it would take cores from the kernels.
func (d *Device) SumRanks(address uint64, floats int, _ bool) error {
	return d.ranks.SumFloats(unsafe.Slice((*float32)(pointer(address)), floats))
}

func (d *Device) Close() error {
	if d.pool != nil {
		C.pool_close(d.pool)
		d.pool = nil
	}
	return nil
}
