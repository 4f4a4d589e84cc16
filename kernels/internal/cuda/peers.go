//go:build cuda

package cuda

import (
	"errors"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/tanto-repair/tanto/kernels/internal/call"
	"github.com/tanto-repair/tanto/kernels/internal/nccl"
)

// peers runs the all-reduces on a separate stream. That keeps them in order, and lets them overlap with computation.
type peers struct {
	*nccl.Communicator
	stream        cu.Stream
	ready, summed cu.Event
}

func (d *Device) Connect(ranks call.Ranks) error {
	return d.inContext("connect the GPUs", func() (err error) {
		p := &d.peers
		if p.stream, err = cu.MakeStream(cu.NonBlocking); err != nil {
			return err
		}
		d.undo = append(d.undo, p.stream.Destroy)
		for _, event := range []*cu.Event{&p.ready, &p.summed} {
			if *event, err = cu.MakeEvent(cu.DisableTiming); err != nil {
				return err
			}
			d.undo = append(d.undo, func() error { return cu.DestroyEvent(event) })
		}
		if p.Communicator, err = nccl.Join(ranks); err == nil {
			d.undo = append(d.undo, p.Close, p.stream.Synchronize)
		}
		return err
	})
}

func (d *Device) SumRanks(address uint64, floats int, background bool) error {
	return d.inContext("on the GPU", func() error {
		p := &d.peers
		err := errors.Join(p.ready.Record(d.stream), p.stream.Wait(p.ready, 0), p.Sum(address, floats, unsafe.Pointer(p.stream.C())))
		if err != nil || background {
			return err
		}
		return errors.Join(p.summed.Record(p.stream), d.stream.Wait(p.summed, 0))
	})
}
