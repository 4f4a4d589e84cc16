package search

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// Batcher joins the jobs of concurrent searches into batches, and lets one batch at a time use the device.
//
// No job waits for others to arrive: one that finds the device free runs at once, and those
// that arrive meanwhile run together afterwards.
type Batcher struct {
	turn          chan struct{}
	batches, jobs atomic.Int64
}

func newBatcher() *Batcher { return &Batcher{turn: make(chan struct{}, 1)} }

// Counts returns the batches run so far, and the jobs in them.
func (b *Batcher) Counts() (batches, jobs int64) { return b.batches.Load(), b.jobs.Load() }

// Job says how many rows it adds to a batch.
type Job interface{ Rows() int }

// mostRows bounds a batch's memory. A larger job runs alone.
const mostRows = 1 << 14

// queue holds the jobs that wait for one program.
type queue[J Job] struct {
	batcher *Batcher
	run     func([]J) error
	mutex   sync.Mutex
	waiting []ticket[J]
}

type ticket[J Job] struct {
	job  J
	done chan error
}

// newQueue returns a queue whose batches go to run, which leaves each job's results in it.
func newQueue[J Job](batcher *Batcher, run func([]J) error) *queue[J] {
	return &queue[J]{batcher: batcher, run: run}
}

// do returns when the job has run, on this goroutine or another's.
func (q *queue[J]) do(job J) error {
	own := ticket[J]{job, make(chan error, 1)}
	q.mutex.Lock()
	q.waiting = append(q.waiting, own)
	q.mutex.Unlock()
	// With every core busy, other searches are ready to run but cannot queue their jobs. Yielding lets them,
	// and a larger batch reads the weights from memory no more often than a small one.
	runtime.Gosched()
	for len(own.done) == 0 {
		select {
		case err := <-own.done:
			return err
		case q.batcher.turn <- struct{}{}:
			q.runOldest()
		}
	}
	return <-own.done
}

var errPanicked = errors.New("an internal error ended the batch")

func (q *queue[J]) runOldest() {
	tickets, err := q.take(), errPanicked
	defer func() {
		for _, t := range tickets {
			t.done <- err
		}
		<-q.batcher.turn
	}()
	batch := make([]J, len(tickets))
	for i, t := range tickets {
		batch[i] = t.job
	}
	if len(batch) > 0 {
		q.batcher.batches.Add(1)
		q.batcher.jobs.Add(int64(len(batch)))
		err = q.run(batch)
	}
}

func (q *queue[J]) take() []ticket[J] {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	count := 0
	for rows := 0; count < len(q.waiting); count++ {
		rows += q.waiting[count].job.Rows()
		if rows > mostRows && count > 0 {
			break
		}
	}
	taken := slices.Clone(q.waiting[:count])
	q.waiting = slices.Delete(q.waiting, 0, count)
	return taken
}
