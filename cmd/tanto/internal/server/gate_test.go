package server

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"
)

func TestCostlyRequestsLeaveRoomForCheapOnes(t *testing.T) {
	const workers, queue, each = 8, 16, 20
	g := newGate(workers, queue)
	started, results, finish := make(chan int, 2*each), make(chan error, 2*each), make(chan struct{})
	for _, cost := range []int{mediumCost, mediumCost + 1} {
		for range each {
			go func() {
				results <- g.run(t.Context(), cost, func(int) error { started <- cost; <-finish; return nil })
			}()
		}
	}
	// A quarter of the workers and of the queue for the medium ones, and an eighth for the large ones.
	const running, held = 2 + 1, 2 + 4 + 1 + 2
	for range 2*each - held {
		if err := <-results; !errors.Is(err, errQueueFull) {
			t.Fatalf("got %v, want a refusal", err)
		}
	}
	for range running {
		<-started
	}
	if err := g.run(t.Context(), smallCost, func(int) error { return nil }); err != nil {
		t.Errorf("a small request gets %v", err)
	}
	if len(started) > 0 {
		t.Errorf("%d more costly requests run than the %d allowed", len(started), running)
	}
	close(finish)
	for range held {
		if err := <-results; err != nil {
			t.Errorf("a request that was held gets %v", err)
		}
	}
}

func TestWorkKeepsItsWorkerButNotItsRequest(t *testing.T) {
	g, finish := newGate(1, 1), make(chan struct{})
	ctx, cancel := context.WithCancel(t.Context())
	if err := g.run(ctx, 1, func(int) error { cancel(); <-finish; return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled request gets %v", err)
	}
	waiting, cancel := context.WithCancel(t.Context())
	go func() {
		for len(g.held) == 0 {
			runtime.Gosched()
		}
		cancel()
	}()
	_ = g.run(waiting, 1, func(int) error { t.Error("a request that ended in the queue was started"); return nil })
	close(finish)
	if err := g.run(t.Context(), 1, func(int) error { panic("broken") }); err == nil || !strings.Contains(err.Error(), "broken") {
		t.Errorf("a panic gives %v", err)
	}
	g.close()
}
