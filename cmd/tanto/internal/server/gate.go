package server

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"slices"
)

// A request's cost estimates its time and memory. One unit is the work that one byte of source adds to a fix.
const (
	smallCost, mediumCost = 64 << 10, 256 << 10
	// The model's share of a fix, and of a scanned line, does not grow with the source.
	searchCost, scannedLineCost = 2 << 10, 512
)

// pool limits how many requests run at once, and how many more may wait.
type pool struct {
	running, held chan struct{}
}

func newPool(workers, queue int) pool {
	return pool{make(chan struct{}, workers), make(chan struct{}, workers+queue)}
}

// class is the requests up to a cost, and their part of the workers and the queue.
type class struct {
	maxCost int
	pool
}

// gate lets a few requests work at a time. Costly ones get only a part of the workers and of the queue,
// which bounds their memory and leaves room for cheap ones.
type gate struct {
	classes []class
	held    chan struct{}
	workers chan int // the numbers of the idle ones
}

func newGate(workers, queue int) *gate {
	part := func(divisor int) pool { return newPool((workers+divisor-1)/divisor, (queue+divisor-1)/divisor) }
	g := &gate{
		classes: []class{{smallCost, part(1)}, {mediumCost, part(4)}, {math.MaxInt, part(8)}},
		held:    make(chan struct{}, workers+queue), workers: make(chan int, workers),
	}
	for worker := range workers {
		g.workers <- worker
	}
	return g
}

// close waits for work that outlived its request.
func (g *gate) close() {
	for range cap(g.workers) {
		<-g.workers
	}
}

var errQueueFull = errors.New("the queue is full")

// run waits for a worker, and calls work with its number. It returns as soon as the context ends.
// The work should then stop too, and keeps its worker until it has.
func (g *gate) run(ctx context.Context, cost int, work func(worker int) error) error {
	class := g.classes[slices.IndexFunc(g.classes, func(c class) bool { return cost <= c.maxCost })]
	for _, places := range []chan struct{}{class.held, g.held} {
		select {
		case places <- struct{}{}:
			defer func() { <-places }()
		default:
			return errQueueFull
		}
	}
	done := make(chan error, 1)
	go func() { done <- g.onWorker(ctx, class.pool, work) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g *gate) onWorker(ctx context.Context, p pool, work func(worker int) error) (err error) {
	select {
	case p.running <- struct{}{}:
		defer func() { <-p.running }()
	case <-ctx.Done():
		return ctx.Err()
	}
	var worker int
	select {
	case worker = <-g.workers:
		defer func() { g.workers <- worker }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := ctx.Err(); err != nil { // select picks at random when both cases are ready
		return err
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v\n%s", cause, debug.Stack())
		}
	}()
	return work(worker)
}
