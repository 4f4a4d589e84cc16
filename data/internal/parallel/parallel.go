// Package parallel works on several items of a stream at once, and keeps their order.
package parallel

import (
	"context"
	"iter"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Map yields work's result for each item, in order. It runs on the given number
// of threads, and holds at most ahead results that wait for their turn. The
// first error, of the items, the work or ctx, is the last thing yielded. No work
// outlives the loop: leaving it early ends the context that work was given.
func Map[In, Out any](ctx context.Context, threads, ahead int, items iter.Seq2[In, error], work func(context.Context, In) (Out, error)) iter.Seq2[Out, error] {
	type result struct {
		value Out
		err   error
	}
	return func(yield func(Out, error) bool) {
		var feeder sync.WaitGroup
		defer feeder.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		queue := make(chan chan result, ahead)
		feeder.Go(func() {
			defer close(queue)
			var workers errgroup.Group
			workers.SetLimit(threads)
			defer workers.Wait()
			for item, err := range items {
				done := make(chan result, 1)
				select {
				case <-ctx.Done():
					return
				case queue <- done:
				}
				if err != nil {
					done <- result{err: err}
					return
				}
				workers.Go(func() error {
					value, err := work(ctx, item)
					done <- result{value, err}
					return nil
				})
			}
		})
		for done := range queue {
			next := <-done
			if ctx.Err() != nil {
				break
			}
			if !yield(next.value, next.err) || next.err != nil {
				return
			}
		}
		if ctx.Err() != nil {
			yield(*new(Out), context.Cause(ctx))
		}
	}
}
