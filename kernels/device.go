package kernels

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/tanto-repair/tanto/kernels/internal/call"
)

// ErrOutOfMemory is wrapped by the error of an allocation that does not fit.
var ErrOutOfMemory = call.ErrOutOfMemory

// SumRanks names the all-reduce call, which adds up floats over the ranks in place. Its arguments are their address, their
// number, and a flag. With 1, later calls may run while it is under way. With 0, later calls wait for it and for all earlier
// sums.
const SumRanks = "sum_ranks"

// Device is an open CPU or GPU. It is safe for concurrent use, and takes one call at a time.
type Device struct {
	mutex   sync.Mutex
	backend backend
	ranks   *Ranks

	Kind   string // "cpu" or "cuda"
	Name   string // the GPU's model, or the CPU's instruction set and threads
	Reason string // why this device was chosen
}

type backend interface {
	Alloc(bytes int) (uint64, error)
	Free(address uint64) error
	Upload(address uint64, from []byte) error
	Fill(address uint64, bytes int, write func([]byte)) error
	Download(to []byte, address uint64) error
	Run(calls []call.Call) error
	Connect(ranks call.Ranks) error
	SumRanks(address uint64, floats int, background bool) error
	Level() call.Level
	Replays() bool
	Launches() int
	Close() error
}

// enter locks the device. On a GPU it also starts the ranks' watchdog, because any call may wait for a queued all-reduce.
func (d *Device) enter() {
	if d.mutex.Lock(); d.Kind == "cuda" {
		d.ranks.startWaiting()
	}
}

func (d *Device) leave() {
	if d.Kind == "cuda" {
		d.ranks.stopWaiting()
	}
	d.mutex.Unlock()
}

// Ranks returns the processes that the device was opened among.
func (d *Device) Ranks() *Ranks { return d.ranks }

// Alloc returns the address of uninitialised memory, aligned to 256 bytes.
func (d *Device) Alloc(bytes int) (uint64, error) {
	d.enter()
	defer d.leave()
	return d.backend.Alloc(bytes)
}

// Free releases what Alloc gave.
func (d *Device) Free(address uint64) error {
	d.enter()
	defer d.leave()
	return d.backend.Free(address)
}

// Upload queues a copy, after earlier calls. The bytes may change once it returns.
func (d *Device) Upload(address uint64, from []byte) error {
	d.enter()
	defer d.leave()
	return d.backend.Upload(address, from)
}

// Fill is Upload without a copy on the host: `write` gets the memory that the device will read, and must
// not keep it or call the device. Bytes that it leaves alone are undefined.
func (d *Device) Fill(address uint64, bytes int, write func([]byte)) error {
	d.enter()
	defer d.leave()
	return d.backend.Fill(address, bytes, write)
}

// Download waits for earlier calls, and reports their failure.
func (d *Device) Download(to []byte, address uint64) error {
	d.enter()
	defer d.leave()
	return d.backend.Download(to, address)
}

// Run queues the calls in order. It keeps no reference to them.
func (d *Device) Run(calls []Call) error {
	d.enter()
	defer d.leave()
	// The conversion copies nothing, and compiles only while both types have the same fields.
	queue := unsafe.Slice((*call.Call)(unsafe.SliceData(calls)), len(calls))
	// All-reduces are kept out of CUDA graphs. NCCL needs all ranks to capture at the same step, but their batches differ in
	// shape.
	for {
		at := slices.IndexFunc(queue, func(c call.Call) bool { return c.Kernel == SumRanks })
		if at < 0 {
			return d.backend.Run(queue)
		} else if len(queue[at].Args) != 3 || d.ranks.Count == 1 {
			return errors.New(SumRanks + " needs three arguments, and several ranks")
		} else if err := d.backend.Run(queue[:at]); err != nil {
			return err
		}
		sum := queue[at].Args
		if err := d.backend.SumRanks(sum[0], int(sum[1]), sum[2] != 0); err != nil {
			return fmt.Errorf("add up over the ranks: %w", err)
		}
		queue = queue[at+1:]
	}
}

// Offers says whether the device has a kernel. Only a GPU has the fused kernels, and only in bf16 those for tensor cores.
func (d *Device) Offers(kernel string) bool { return d.backend.Level().Offers(kernel) }

// Replays says whether the device captures a repeated list of calls, as a CUDA graph, and so gains from batches of few
// shapes.
func (d *Device) Replays() bool { return d.backend.Replays() }

// Launches counts the kernels launched so far, apart from those in replayed CUDA graphs.
func (d *Device) Launches() int {
	d.enter()
	defer d.leave()
	return d.backend.Launches()
}

// Close releases the device.
func (d *Device) Close() error {
	d.enter()
	defer d.leave()
	return d.backend.Close()
}
