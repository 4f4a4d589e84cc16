package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime/debug"
	"time"

	"github.com/tanto-repair/tanto/engine"
)

// gate bounds the requests that are held, and lets a few at a time work, first come first served.
type gate struct {
	held    chan struct{}
	workers chan int // the numbers of the idle ones
}

func newGate(workers, queue int) *gate {
	g := &gate{make(chan struct{}, workers+queue), make(chan int, workers)}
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

// A task reads a request's body, and returns its work.
type (
	task func(body []byte) (work, error)
	work func(context.Context, *engine.Model) (answer any, err error)
)

// queued takes a request's place before its body, so that the queue bounds memory too.
func (s *Server) queued(read task) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		select {
		case s.gate.held <- struct{}{}:
			defer func() { <-s.gate.held }()
		default:
			w.Header().Set("Retry-After", "1")
			return refuse(http.StatusTooManyRequests, "queue_full", fmt.Sprintf("the queue of %d requests is full; try again", s.Queue))
		}
		body, err := s.readBody(w, r)
		if err != nil {
			return err
		}
		do, err := read(body)
		if err != nil {
			return badRequest(err)
		}
		ctx, cancel := context.WithTimeout(r.Context(), s.Timeout)
		defer cancel()
		switch answer, err := s.perform(ctx, do); {
		case err == nil:
			return send(w, answer)
		case ctx.Err() != nil:
			return refuse(http.StatusServiceUnavailable, "timeout", fmt.Sprintf("the request was not done within %s", s.Timeout))
		case errors.Is(err, engine.ErrInput):
			return refuse(http.StatusUnprocessableEntity, "bad_source", err.Error())
		default:
			return err
		}
	}
}

func (s *Server) readBody(w http.ResponseWriter, r *http.Request) (body []byte, err error) {
	if r.ContentLength <= s.MaxBody {
		body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, s.MaxBody))
	}
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge || r.ContentLength > s.MaxBody:
		return nil, refuse(http.StatusRequestEntityTooLarge, "body_too_large", fmt.Sprintf("the body is over the limit of %d bytes", s.MaxBody))
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, refuse(http.StatusRequestTimeout, "body_too_slow", fmt.Sprintf("the body did not arrive within %s", s.Timeout))
	case err != nil:
		return nil, badRequest(err)
	}
	// The deadline for reading would cancel the work too.
	_ = http.NewResponseController(w).SetReadDeadline(time.Time{})
	return body, nil
}

// perform returns when the context ends. The work then stops at its next patch, and keeps its worker until it has.
func (s *Server) perform(ctx context.Context, do work) (any, error) {
	var worker int
	select {
	case worker = <-s.gate.workers:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	var answer any
	done := make(chan error, 1)
	go func() {
		model, release := s.models.take(worker)
		var err error
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("%v\n%s", cause, debug.Stack())
			}
			release()
			s.gate.workers <- worker
			done <- err
		}()
		answer, err = do(ctx, model)
	}()
	select {
	case err := <-done:
		return answer, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
