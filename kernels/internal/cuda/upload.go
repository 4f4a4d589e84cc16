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
// then copies them to their final address, which is fixed, as a CUDA graph needs. There are two sets of buffers (lanes), so
// that one is filled while the other is in use.
type uploader struct {
	work, bus cu.Stream
	lanes     [2]lane
	turn      int
}

type lane struct {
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
	return []*cu.Event{&u.lanes[0].landed, &u.lanes[0].consumed, &u.lanes[1].landed, &u.lanes[1].consumed}
}

func (u *uploader) send(to cu.DevicePtr, count int, write func([]byte)) error {
	if count == 0 {
		return nil
	}
	u.turn = 1 - u.turn
	l, bytes := &u.lanes[u.turn], int64(count)
	// In steady training this event has completed long ago, so this does not block.
	if err := l.consumed.Synchronize(); err != nil {
		return err
	}
	if err := l.grow(count); err != nil {
		return err
	}
	write(l.pinned[:count])
	return errors.Join(
		cu.MemcpyHtoDAsync(l.landing, unsafe.Pointer(&l.pinned[0]), bytes, u.bus),
		l.landed.Record(u.bus),
		u.work.Wait(l.landed, 0),
		cu.MemcpyDtoDAsync(to, l.landing, bytes, u.work),
		l.consumed.Record(u.work))
}

func (l *lane) grow(bytes int) (err error) {
	if bytes <= len(l.pinned) {
		return nil
	}
	if err := l.free(); err != nil {
		return err
	}
	if l.landing, err = cu.MemAlloc(int64(bytes)); err == nil {
		l.pinned, err = driver.AllocPinned(bytes)
	} else if err == cu.OutOfMemory {
		return call.ErrOutOfMemory
	}
	return err
}

func (l *lane) free() (err error) {
	if l.landing != 0 {
		err = cu.MemFree(l.landing)
	}
	if l.pinned != nil {
		err = errors.Join(err, cu.MemFreeHost(unsafe.Pointer(&l.pinned[0])))
	}
	l.landing, l.pinned = 0, nil
	return err
}

// close must be called only after all queued work has finished.
func (u *uploader) close() error {
	err := errors.Join(u.lanes[0].free(), u.lanes[1].free(), u.bus.Destroy())
	for _, event := range u.events() {
		err = errors.Join(err, cu.DestroyEvent(event))
	}
	return err
}
