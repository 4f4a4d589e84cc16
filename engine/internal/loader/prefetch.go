package loader

import (
	"runtime"
	"sync"
)

// Stream gives a run's batches in order, without end.
type Stream interface {
	// Next waits for a batch, which must be given back by Release even if it failed.
	Next() (*Batch, error)
	Release(*Batch)
	// Close returns when nothing reads the dataset any more.
	Close()
}

// prefetcher collates several batches at a time, ahead of the device.
type prefetcher struct {
	// A batch goes from free to both ordered and pending. The workers take it from pending.
	free, ordered, pending chan *Batch
	stop                   chan struct{}
	running                sync.WaitGroup
}

// One core cannot collate as fast as a GPU trains. A CPU needs about one core in four for it.
const mostWorkers, coresPerWorker = 16, 4

// Prefetch starts after the first `done` steps. Their batches are drawn again
// and passed over, so the step's number is all that a checkpoint must hold.
// It collates on all cores for a device that does not need them.
func (l *Loader) Prefetch(done int, onAllCores bool) Stream {
	workers := (runtime.GOMAXPROCS(0) + coresPerWorker - 1) / coresPerWorker
	if onAllCores {
		workers = runtime.GOMAXPROCS(0)
	}
	workers = min(workers, mostWorkers)
	buffers := workers + 2
	queue := func() chan *Batch { return make(chan *Batch, buffers) }
	p := &prefetcher{free: queue(), ordered: queue(), pending: queue(), stop: make(chan struct{})}
	for range buffers {
		p.free <- l.newBatch()
	}
	for range workers {
		p.running.Go(func() {
			for batch := range p.pending {
				batch.collated <- batch.collate()
			}
		})
	}
	p.running.Go(func() { p.plan(&sharder{Loader: l}, done) })
	return p
}

// plan gives each free batch its shard, until the stream is closed.
func (p *prefetcher) plan(s *sharder, done int) {
	defer close(p.pending)
	step := 0
	send := func(examples []int, epoch int, endsEpoch bool) (more bool) {
		step++
		for part := 0; part < s.config.Parts && step > done; part++ {
			select {
			case batch := <-p.free:
				s.fill(&batch.shard, examples, step, part)
				batch.Step, batch.Epoch, batch.EndsEpoch, batch.StepExamples = step, epoch, endsEpoch, len(examples)
				p.pending <- batch
				p.ordered <- batch
			case <-p.stop:
				return false
			}
		}
		return true
	}
	for epoch := 1; ; epoch++ {
		var held []int // until it is known whether it is the epoch's last
		for examples := range s.Epoch(epoch) {
			if held != nil && !send(held, epoch, false) {
				return
			}
			held = examples
		}
		if held != nil && !send(held, epoch, true) {
			return
		}
	}
}

func (p *prefetcher) Next() (*Batch, error) {
	batch := <-p.ordered
	return batch, <-batch.collated
}

func (p *prefetcher) Release(batch *Batch) { p.free <- batch }

func (p *prefetcher) Close() {
	close(p.stop)
	p.running.Wait()
}

// First collates this rank's shards of a run's first steps, each in memory of its own.
func (l *Loader) First(steps int) ([]*Batch, error) {
	stream := l.Prefetch(0, false)
	defer stream.Close()
	batches := make([]*Batch, steps*l.config.Parts)
	for i := range batches {
		batch, err := stream.Next()
		if err != nil {
			return nil, err
		}
		batches[i] = batch
		stream.Release(l.newBatch())
	}
	return batches, nil
}

// Repeat is for measurements: it gives the batches of First again and again, numbered as the steps after `done`.
func (l *Loader) Repeat(steps, done int) (Stream, error) {
	batches, err := l.First(steps)
	return &repeater{batches: batches, parts: l.config.Parts, done: done}, err
}

type repeater struct {
	batches            []*Batch
	parts, done, given int
}

func (r *repeater) Next() (*Batch, error) {
	batch := r.batches[r.given%len(r.batches)]
	batch.Step = r.done + 1 + r.given/r.parts
	r.given++
	return batch, nil
}

func (r *repeater) Release(*Batch) {}
func (r *repeater) Close()         {}
