package kernels

import "sync"

// Device is an open CPU or GPU. It is safe for concurrent use, and takes one call at a time.
type Device struct {
	mutex   sync.Mutex
	backend backend

	Kind   string // "cpu" or "cuda"
	Name   string // the GPU's model, or the CPU's instruction set and threads
	Reason string // why this device was chosen
}

type backend interface {
	Alloc(bytes int) (uint64, error)
	Free(address uint64) error
	Upload(address uint64, from []byte) error
	Download(to []byte, address uint64) error
	Run(calls []Call) error
	Replays() bool
	Launches() int
	Close() error
}

// Alloc returns the address of uninitialised memory, aligned to 256 bytes.
func (d *Device) Alloc(bytes int) (uint64, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.backend.Alloc(bytes)
}

// Free releases what Alloc gave.
func (d *Device) Free(address uint64) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.backend.Free(address)
}

// Upload queues a copy, after earlier calls. The bytes may change once it returns.
func (d *Device) Upload(address uint64, from []byte) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.backend.Upload(address, from)
}

// Download waits for earlier calls, and reports their failure.
func (d *Device) Download(to []byte, address uint64) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.backend.Download(to, address)
}

// Run queues the calls in order. It keeps no reference to them.
func (d *Device) Run(calls []Call) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.backend.Run(calls)
}

// Replays says whether a list of calls runs faster when it comes again unchanged.
func (d *Device) Replays() bool { return d.backend.Replays() }

// Launches counts the kernels started so far, apart from those of replayed lists.
func (d *Device) Launches() int {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.backend.Launches()
}

// Close releases the device.
func (d *Device) Close() error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.backend.Close()
}
