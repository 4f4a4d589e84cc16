package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/tanto-repair/tanto/engine"
)

// job is the work that a request asks for. Its answer is sent as JSON, unless it is an http.Handler.
type job struct {
	cost int
	run  func(context.Context, *engine.Model) (answer any, err error)
}

// A jobReader turns a request into a job, or says what is wrong with its form.
type jobReader func(header http.Header, body []byte) (job, error)

// queued runs a request's job on a worker. The request joins the queue only once its body
// has arrived, so that slow clients take no places.
func (s *Server) queued(read jobReader) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		body, err := s.readBody(w, r)
		if err != nil {
			return err
		}
		job, err := read(r.Header, body)
		if err != nil {
			return badRequest(err)
		}
		ctx, cancel := context.WithTimeout(r.Context(), s.Timeout)
		defer cancel()
		var answer any
		err = s.gate.run(ctx, job.cost, func(worker int) (err error) {
			model, release := s.models.take(worker)
			defer release()
			answer, err = job.run(ctx, model)
			return err
		})
		switch {
		case errors.Is(err, errQueueFull):
			return busy(w, "the queue for requests of this size is full")
		case err != nil && ctx.Err() != nil:
			return refuse(http.StatusServiceUnavailable, "timeout", fmt.Sprintf("the request was not done within %s", s.Timeout))
		case errors.Is(err, engine.ErrInput):
			return refuse(http.StatusUnprocessableEntity, "bad_source", err.Error())
		case err != nil:
			return err
		}
		if custom, is := answer.(http.Handler); is {
			custom.ServeHTTP(w, r)
			return nil
		}
		return send(w, answer)
	}
}

func busy(w http.ResponseWriter, reason string) error {
	w.Header().Set("Retry-After", "1")
	return refuse(http.StatusTooManyRequests, "queue_full", reason+"; try again")
}
