package testrun

import (
	"context"
	"iter"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/sandbox"
)

// CheckAll runs the whole command with each patch, on all workers, and yields the results in the patches' order.
// Leaving the loop ends the runs that are under way.
func (s *Suite) CheckAll(ctx context.Context, patches []Patch, timeout time.Duration) iter.Seq2[sandbox.Result, error] {
	type outcome struct {
		result sandbox.Result
		err    error
	}
	return func(yield func(sandbox.Result, error) bool) {
		var (
			workers  sync.WaitGroup
			taken    atomic.Int64
			outcomes = make([]chan outcome, len(patches))
		)
		for i := range outcomes {
			outcomes[i] = make(chan outcome, 1)
		}
		defer workers.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		for _, w := range s.Workers {
			workers.Go(func() {
				for i := taken.Add(1) - 1; i < int64(len(patches)); i = taken.Add(1) - 1 {
					result, err := w.check(ctx, patches[i], timeout)
					outcomes[i] <- outcome{result, err}
				}
			})
		}
		for _, next := range outcomes {
			if o := <-next; !yield(o.result, o.err) {
				return
			}
		}
	}
}

func (w *Worker) check(ctx context.Context, patch Patch, timeout time.Duration) (result sandbox.Result, err error) {
	if ctx.Err() != nil {
		return result, ctx.Err()
	}
	err = w.suite.withoutConflict(func() (_ bool, err error) {
		result, err = w.run(ctx, w.suite.whole(&patch, timeout))
		return !result.Passed() && conflicts.Match(result.Output), err
	})
	return result, err
}
