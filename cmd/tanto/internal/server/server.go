// Package server answers requests for patches over HTTP. docs/serving.md describes the routes.
package server

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"log"
	"net"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/tanto-repair/tanto/engine"
)

// Options bound a server.
type Options struct {
	// Load reads the model, once for each replica.
	Load   func() ([]*engine.Model, error)
	Search engine.Search
	// Threshold is that of a scan whose request names none.
	Threshold float64
	// Token, unless empty, must come with every request but those for health and the page.
	Token string
	// Origins knows the sites, beyond the server's own, whose pages may send requests.
	Origins *http.CrossOriginProtection
	// Workers is the number of requests in progress, and Queue that of those which may wait.
	Workers, Queue int
	MaxBody        int64
	Timeout        time.Duration
	Version        string
	Log            *log.Logger
}

// Server is an http.Handler.
type Server struct {
	Options
	*http.ServeMux
	models  models
	gate    *gate
	metrics *metrics
	// arriving counts the bytes of the bodies that are being read.
	arriving *semaphore.Weighted
}

// New loads the model.
func New(options Options) (*Server, error) {
	s := &Server{Options: options, ServeMux: http.NewServeMux(), gate: newGate(options.Workers, options.Queue)}
	s.arriving = semaphore.NewWeighted(max(bodyBudget, s.MaxBody))
	if err := s.models.replace(s.Load); err != nil {
		return nil, err
	}
	s.metrics = newMetrics(s)
	s.route("POST /v1/fix", s.guarded(s.queued(s.fix)))
	s.route("POST /v1/slice", s.guarded(s.queued(s.slice)))
	s.route("POST /v1/scan", s.guarded(s.queued(s.scan)))
	s.route("POST /v1/check", s.guarded(s.queued(s.check)))
	s.route("GET /v1/model", s.guarded(s.queued(s.modelInfo)))
	s.addInferenceProtocol()
	s.route("GET /metrics", s.guarded(func(w http.ResponseWriter, r *http.Request) error {
		s.metrics.handler.ServeHTTP(w, r)
		return nil
	}))
	s.addPage()
	s.Handle("/", s.handler("other", func(http.ResponseWriter, *http.Request) error {
		return refuse(http.StatusNotFound, "not_found", "there is no such route; try POST /v1/fix")
	}))
	return s, nil
}

// Serve answers until the context ends. Then it takes no more requests, and finishes those it has.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	// A request has the timeout to arrive, to be worked on, and to be sent.
	web := &http.Server{
		Handler: s, ErrorLog: s.Log, MaxHeaderBytes: 64 << 10,
		ReadTimeout: s.Timeout, WriteTimeout: 3 * s.Timeout, IdleTimeout: 2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return errors.Join(err, web.Close())
	case <-ctx.Done():
		return web.Shutdown(context.Background())
	}
}

// Reload swaps in the model as it is stored now. If that fails, the old one goes on.
func (s *Server) Reload() error {
	err := s.models.replace(s.Load)
	if err != nil {
		s.metrics.reloads.WithLabelValues("failure").Inc()
		s.Log.Printf("Kept the old model: %v", err)
		return err
	}
	s.metrics.reloads.WithLabelValues("success").Inc()
	s.Log.Print("Reloaded the model.")
	return nil
}

// Close frees the model, once all work has ended.
func (s *Server) Close() {
	s.gate.close()
	s.models.close()
}

// A handler that returns an error has written nothing.
type handler func(http.ResponseWriter, *http.Request) error

// refusal is an error with its status, and a cause for programs.
type refusal struct {
	Message string `json:"error"`
	Cause   string `json:"cause"`
	status  int
}

func (r refusal) Error() string { return r.Message }

func refuse(status int, cause, message string) error { return refusal{message, cause, status} }

func badRequest(err error) error { return refuse(http.StatusBadRequest, "bad_request", err.Error()) }

func (s *Server) route(pattern string, handle handler) {
	method, path, _ := strings.Cut(pattern, " ")
	s.Handle(pattern, s.handler(path, handle))
	s.Handle(path, s.handler(path, func(w http.ResponseWriter, _ *http.Request) error {
		w.Header().Set("Allow", method)
		return refuse(http.StatusMethodNotAllowed, "wrong_method", "this route takes "+method)
	}))
}

func (s *Server) handler(route string, handle handler) http.Handler {
	return s.metrics.measure(route, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		err := s.checkOrigin(r)
		if err == nil {
			err = handle(w, r)
		}
		if err == nil {
			return
		}
		refused, known := errors.AsType[refusal](err)
		if !known {
			s.Log.Printf("%s: %v", route, err)
			refused = refusal{"the server failed; its log has the cause", "internal", http.StatusInternalServerError}
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(refused.status)
		_ = send(w, refused)
	})
}

// send always returns nil: a client that has gone can be told nothing.
func send(w http.ResponseWriter, answer any) error {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(answer)
	return nil
}

func (s *Server) guarded(handle handler) handler {
	if s.Token == "" {
		return handle
	}
	want := sha256.Sum256([]byte(s.Token))
	return func(w http.ResponseWriter, r *http.Request) error {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if got := sha256.Sum256([]byte(token)); subtle.ConstantTimeCompare(got[:], want[:]) == 0 || !strings.EqualFold(scheme, "Bearer") {
			w.Header().Set("WWW-Authenticate", "Bearer")
			return refuse(http.StatusUnauthorized, "unauthorized", "this server needs its token, as Authorization: Bearer TOKEN")
		}
		return handle(w, r)
	}
}
