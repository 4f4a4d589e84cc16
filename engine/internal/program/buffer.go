package program

import "github.com/tanto-repair/tanto/kernels"

// Device is what programs need of a kernels.Device.
type Device interface {
	Alloc(bytes int) (uint64, error)
	Free(address uint64) error
	Upload(address uint64, from []byte) error
	Fill(address uint64, bytes int, write func([]byte)) error
	Download(to []byte, address uint64) error
	Run(calls []kernels.Call) error
	Offers(kernel string) bool
	Replays() bool
	Launches() int
	Ranks() *kernels.Ranks
}

// Buffer is device memory that outlasts a run and that programs can share.
type Buffer struct {
	device  Device
	address uint64
	floats  int
}

// Place is a position in a buffer, counted in floats.
type Place struct {
	Buffer *Buffer
	Offset int
}

func (p Place) address() uint64 { return p.Buffer.address + uint64(4*p.Offset) }

// EmptyBuffer allocates uninitialised memory.
func EmptyBuffer(device Device, floats int) (*Buffer, error) {
	address, err := device.Alloc(4 * floats)
	if err != nil {
		return nil, err
	}
	return &Buffer{device, address, floats}, nil
}

// NewBuffer copies the values to the device.
func NewBuffer(device Device, values []float32) (*Buffer, error) {
	b, err := EmptyBuffer(device, len(values))
	if err == nil {
		err = b.Write(0, values)
	}
	if err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// Write copies values into the buffer, from an offset on.
func (b *Buffer) Write(offset int, values []float32) error {
	return b.device.Upload(Place{b, offset}.address(), Bytes(values))
}

// Read copies the buffer from the device.
func (b *Buffer) Read() ([]float32, error) {
	values := make([]float32, b.floats)
	return values, b.ReadInto(values)
}

// ReadInto waits for the device, and copies the buffer's first len(values) floats.
func (b *Buffer) ReadInto(values []float32) error { return b.device.Download(Bytes(values), b.address) }

// Bytes is the buffer's size, or 0 for nil.
func (b *Buffer) Bytes() int {
	if b == nil {
		return 0
	}
	return 4 * b.floats
}

// Close frees the memory, if there is any.
func (b *Buffer) Close() {
	if b != nil {
		release(b.device, &b.address)
	}
}

// release ignores a failure: a device that cannot free has already reported why.
func release(device Device, address *uint64) {
	if *address != 0 {
		_ = device.Free(*address)
		*address = 0
	}
}
