package search

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"
)

type rows int

func (r rows) Rows() int { return int(r) }

func TestJobsThatWaitRunTogetherWithinTheBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var batches [][]rows
		batcher, busy, tooLarge := newBatcher(), make(chan struct{}), errors.New("too large")
		queue := newQueue(batcher, func(batch []rows) error {
			<-busy
			batches = append(batches, batch)
			if batch[0] > mostRows {
				return tooLarge
			}
			return nil
		})
		for _, job := range []rows{1, 2, 3, mostRows + 1, 4, 5} {
			go func() {
				if err := queue.do(job); (err != nil) != (job > mostRows) {
					t.Errorf("job %d ended with %v", job, err)
				}
			}()
			synctest.Wait()
		}
		close(busy)
		synctest.Wait()
		if want := [][]rows{{1}, {2, 3}, {mostRows + 1}, {4, 5}}; !slices.EqualFunc(batches, want, slices.Equal) {
			t.Errorf("the batches are %v, want %v", batches, want)
		}
		if batches, jobs := batcher.Counts(); batches != 4 || jobs != 6 {
			t.Errorf("counted %d batches and %d jobs", batches, jobs)
		}
	})
}

func TestAPanicFreesTheBatcher(t *testing.T) {
	queue := newQueue(newBatcher(), func(batch []rows) error { _ = batch[batch[0]]; return nil })
	func() {
		defer func() { _ = recover() }()
		t.Errorf("a job that should panic gave %v", queue.do(1))
	}()
	if err := queue.do(0); err != nil {
		t.Error(err)
	}
}
