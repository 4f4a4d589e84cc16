package train

import (
	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/katana"
)

// plannedBatch is one step's input.
type plannedBatch struct {
	katana.Batch
	step, epoch int // both from 1
	endsEpoch   bool
	indices     []int
}

// prefetcher packs the batches of a run ahead of the device, in a goroutine.
type prefetcher struct {
	ready, free chan *plannedBatch
	stop        chan struct{}
}

// One batch is on the device, one waits, and one is being packed.
const prefetchBuffers = 3

// prefetch starts after the first `done` steps. Their batches are dealt again
// and passed over, so the step's number is all that a checkpoint must hold.
func prefetch(model *katana.Model, samples []*data.Sample, batching data.Batching, done int) *prefetcher {
	p := &prefetcher{make(chan *plannedBatch, prefetchBuffers), make(chan *plannedBatch, prefetchBuffers), make(chan struct{})}
	for range prefetchBuffers {
		p.free <- &plannedBatch{}
	}
	go func() {
		for step, epoch := 0, 1; ; epoch++ {
			batches := batching.Epoch(samples, epoch)
			for i, indices := range batches {
				if step++; step <= done {
					continue
				}
				select {
				case b := <-p.free:
					b.step, b.epoch, b.endsEpoch, b.indices = step, epoch, i == len(batches)-1, indices
					model.Pack(&b.Batch, samples, indices, batching.Seed, step)
					p.ready <- b
				case <-p.stop:
					return
				}
			}
		}
	}()
	return p
}

// countSteps is the length of a run. Epochs differ in length where the node budget closes batches.
func countSteps(samples []*data.Sample, batching data.Batching, o Options) int {
	if o.Epochs == 0 {
		return o.Steps
	}
	steps := 0
	for epoch := 1; epoch <= o.Epochs; epoch++ {
		if steps += len(batching.Epoch(samples, epoch)); o.Steps > 0 && steps >= o.Steps {
			return o.Steps
		}
	}
	return steps
}
