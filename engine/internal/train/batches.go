package train

import (
	"runtime"

	"github.com/tanto-repair/tanto/engine/internal/model"
)

// plannedBatch is this rank's input for one part of a step.
type plannedBatch struct {
	model.Batch
	share     model.Share
	epoch     int // from 1
	endsEpoch bool
	packed    chan error
}

// prefetcher packs the batches of a run ahead of the device, several at a time, and hands them over in order.
type prefetcher struct {
	planned, free, unpacked chan *plannedBatch
	stop                    chan struct{}
	repeated                *stepCounter // only after Prepack
}

// One core cannot pack as fast as a GPU trains. A CPU needs about one core in four for it.
const mostPackers, coresPerPacker = 16, 4

// prefetch starts after the first `done` steps. Their batches are dealt again
// and passed over, so the step's number is all that a checkpoint must hold.
func prefetch(d *dealer, done int, forGPU bool) *prefetcher {
	packers := (runtime.GOMAXPROCS(0) + coresPerPacker - 1) / coresPerPacker
	if forGPU {
		packers = runtime.GOMAXPROCS(0)
	}
	packers = min(packers, mostPackers)
	buffers := packers + 2
	queue := func() chan *plannedBatch { return make(chan *plannedBatch, buffers) }
	p := &prefetcher{planned: queue(), free: queue(), unpacked: queue(), stop: make(chan struct{})}
	for range buffers {
		p.free <- &plannedBatch{Batch: d.course.NewBatch(), packed: make(chan error, 1)}
	}
	for range packers {
		go func() {
			for b := range p.unpacked {
				b.packed <- d.course.Pack(b.Batch, b.share)
			}
		}()
	}
	go p.plan(d, done)
	return p
}

func (p *prefetcher) plan(d *dealer, done int) {
	defer close(p.unpacked)
	step := 0
	send := func(batch []int, epoch int, endsEpoch bool) (more bool) {
		step++
		for part := 0; part < d.parts && step > done; part++ {
			select {
			case b := <-p.free:
				d.share(&b.share, batch, step, part)
				b.epoch, b.endsEpoch = epoch, endsEpoch
				p.unpacked <- b
				p.planned <- b
			case <-p.stop:
				return false
			}
		}
		return true
	}
	for epoch := 1; ; epoch++ {
		var held []int // until it is known whether it is the last
		for batch := range d.course.Epoch(epoch) {
			if held != nil && !send(held, epoch, false) {
				return
			}
			held = batch
		}
		if held != nil && !send(held, epoch, true) {
			return
		}
	}
}

// next waits for the next batch, which must be sent back to p.free.
func (p *prefetcher) next() (*plannedBatch, error) {
	b := <-p.planned
	if p.repeated != nil {
		b.share.Step = p.repeated.next()
	}
	return b, <-b.packed
}

// countSteps is the length of a run. Epochs differ in length where the node budget closes batches.
func countSteps(course model.Course, o Options) int {
	if o.Epochs == 0 {
		return o.Steps
	}
	steps := 0
	for epoch := 1; epoch <= o.Epochs; epoch++ {
		for range course.Epoch(epoch) {
			if steps++; steps == o.Steps {
				return steps
			}
		}
	}
	return steps
}
