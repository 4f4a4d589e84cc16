package train

import (
	"runtime"

	"github.com/tanto-repair/tanto/engine/internal/model"
)

// plannedBatch is one step's input.
type plannedBatch struct {
	model.Batch
	step, epoch int // both from 1
	endsEpoch   bool
	indices     []int
	packed      chan struct{}
}

// prefetcher packs the batches of a run ahead of the device, several at a time, and hands them over in order.
type prefetcher struct {
	planned, free chan *plannedBatch
	stop          chan struct{}
}

// One core cannot pack as fast as a GPU trains. A CPU needs about one core in four for it.
const mostPackers, coresPerPacker = 16, 4

// prefetch starts after the first `done` steps. Their batches are dealt again
// and passed over, so the step's number is all that a checkpoint must hold.
func prefetch(course model.Course, done int, forGPU bool) *prefetcher {
	packers := (runtime.GOMAXPROCS(0) + coresPerPacker - 1) / coresPerPacker
	if forGPU {
		packers = runtime.GOMAXPROCS(0)
	}
	packers = min(packers, mostPackers)
	buffers := packers + 2
	p := &prefetcher{make(chan *plannedBatch, buffers), make(chan *plannedBatch, buffers), make(chan struct{})}
	for range buffers {
		p.free <- &plannedBatch{Batch: course.NewBatch(), packed: make(chan struct{}, 1)}
	}
	unpacked := make(chan *plannedBatch, buffers)
	for range packers {
		go func() {
			for b := range unpacked {
				course.Pack(b.Batch, b.indices, b.step)
				b.packed <- struct{}{}
			}
		}()
	}
	go func() {
		defer close(unpacked)
		for step, epoch := 0, 1; ; epoch++ {
			batches := course.Epoch(epoch)
			for i, indices := range batches {
				if step++; step <= done {
					continue
				}
				select {
				case b := <-p.free:
					b.step, b.epoch, b.endsEpoch, b.indices = step, epoch, i == len(batches)-1, indices
					unpacked <- b
					p.planned <- b
				case <-p.stop:
					return
				}
			}
		}
	}()
	return p
}

// next waits for the next batch, which must be sent back to p.free.
func (p *prefetcher) next() *plannedBatch {
	b := <-p.planned
	<-b.packed
	return b
}

// countSteps is the length of a run. Epochs differ in length where the node budget closes batches.
func countSteps(course model.Course, o Options) int {
	if o.Epochs == 0 {
		return o.Steps
	}
	steps := 0
	for epoch := 1; epoch <= o.Epochs; epoch++ {
		if steps += len(course.Epoch(epoch)); o.Steps > 0 && steps >= o.Steps {
			return o.Steps
		}
	}
	return steps
}
