// Package jobs joins the work of concurrent searches into batches for one device.
//
// Nobody waits for company: a job that finds the device free runs at once, and those
// that arrive meanwhile run together afterwards.
package jobs

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
)

// Lane lets one batch at a time, from any of its queues, use a device.
type Lane struct {
	turn          chan struct{}
	batches, jobs atomic.Int64
}

// NewLane returns a free lane.
func NewLane() *Lane { return &Lane{turn: make(chan struct{}, 1)} }

// Counts returns the batches run so far, and the jobs in them.
func (l *Lane) Counts() (batches, jobs int64) { return l.batches.Load(), l.jobs.Load() }

// Job says how many rows it adds to a batch.
type Job interface{ Rows() int }

// mostRows bounds a batch's memory. A larger job runs alone.
const mostRows = 1 << 14

// Queue holds the jobs that wait for one program.
type Queue[J Job] struct {
	lane    *Lane
	run     func([]J) error
	mutex   sync.Mutex
	waiting []ticket[J]
}

type ticket[J Job] struct {
	job  J
	done chan error
}

// NewQueue returns a queue whose batches go to run, which leaves each job's results in it.
func NewQueue[J Job](lane *Lane, run func([]J) error) *Queue[J] {
	return &Queue[J]{lane: lane, run: run}
}

// Do returns when the job has run, on this goroutine or another's.
func (q *Queue[J]) Do(job J) error {
	own := ticket[J]{job, make(chan error, 1)}
	q.mutex.Lock()
	q.waiting = append(q.waiting, own)
	q.mutex.Unlock()
	for len(own.done) == 0 {
		select {
		case err := <-own.done:
			return err
		case q.lane.turn <- struct{}{}:
			q.runOldest()
		}
	}
	return <-own.done
}

var errPanicked = errors.New("an internal error ended the batch")

func (q *Queue[J]) runOldest() {
	tickets, err := q.take(), errPanicked
	defer func() {
		for _, t := range tickets {
			t.done <- err
		}
		<-q.lane.turn
	}()
	batch := make([]J, len(tickets))
	for i, t := range tickets {
		batch[i] = t.job
	}
	if len(batch) > 0 {
		q.lane.batches.Add(1)
		q.lane.jobs.Add(int64(len(batch)))
		err = q.run(batch)
	}
}

func (q *Queue[J]) take() []ticket[J] {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	count := 0
	for rows := 0; count < len(q.waiting); count++ {
		if rows += q.waiting[count].job.Rows(); rows > mostRows && count > 0 {
			break
		}
	}
	taken := slices.Clone(q.waiting[:count])
	q.waiting = slices.Delete(q.waiting, 0, count)
	return taken
}
