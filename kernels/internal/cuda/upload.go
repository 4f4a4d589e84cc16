//go:build cuda

package cuda

import (
	"errors"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/tanto-repair/tanto/kernels/internal/call"
	"github.com/tanto-repair/tanto/kernels/internal/driver"
)

// uploader sends bytes to the GPU while it computes.
//
// The bytes are written to pinned memory, and copied on a separate stream to a staging buffer on the GPU. The compute stream
// then copies them to their final address, which is fixed, as a CUDA graph needs. There are two sets of buffers, so
// that one is filled while the other is in use.
type uploader struct {
	work, bus cu.Stream
	buffers   [2]bufferSet
	turn      int
}

type bufferSet struct {
	pinned           []byte
	landing          cu.DevicePtr
	landed, consumed cu.Event
}

func (u *uploader) open(work cu.Stream) (err error) {
	u.work = work
	u.bus, err = cu.MakeStream(cu.NonBlocking)
	for _, event := range u.events() {
		if err == nil {
			*event, err = cu.MakeEvent(cu.DisableTiming)
		}
	}
	return err
}

func (u *uploader) events() []*cu.Event {
	return []*cu.Event{&u.buffers[0].landed, &u.buffers[0].consumed, &u.buffers[1].landed, &u.buffers[1].consumed}
}

func (u *uploader) send(to cu.DevicePtr, count int, write func([]byte)) error {
	if count == 0 {
		return nil
	}
	u.turn = 1 - u.turn
	set, bytes := &u.buffers[u.turn], int64(count)
	// In steady training this event has completed long ago, so this does not block.
	if err := set.consumed.Synchronize(); err != nil {
		return err
	}
	if err := set.grow(count); err != nil {
		return err
	}
	write(set.pinned[:count])
	return errors.Join(
		cu.MemcpyHtoDAsync(set.landing, unsafe.Pointer(&set.pinned[0]), bytes, u.bus),
		set.landed.Record(u.bus),
		u.work.Wait(set.landed, 0),
		cu.MemcpyDtoDAsync(to, set.landing, bytes, u.work),
		set.consumed.Record(u.work))
}

func (set *bufferSet) grow(bytes int) (err error) {
	if bytes <= len(set.pinned) {
		return nil
	}
	if err := set.free(); err != nil {
		return err
	}
	if set.landing, err = cu.MemAlloc(int64(bytes)); err == nil {
		set.pinned, err = driver.AllocPinned(bytes)
	} else if err == cu.OutOfMemory {
		return call.ErrOutOfMemory
	}
	return err
}

func (set *bufferSet) free() (err error) {
	if set.landing != 0 {
		err = cu.MemFree(set.landing)
	}
	if set.pinned != nil {
		err = errors.Join(err, cu.MemFreeHost(unsafe.Pointer(&set.pinned[0])))
	}
	set.landing, set.pinned = 0, nil
	return err
}

// close must be called only after all queued work has finished.
func (u *uploader) close() error {
	err := errors.Join(u.buffers[0].free(), u.buffers[1].free(), u.bus.Destroy())
	for _, event := range u.events() {
		err = errors.Join(err, cu.DestroyEvent(event))
	}
	return err
}
