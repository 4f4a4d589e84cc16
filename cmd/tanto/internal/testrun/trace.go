package testrun

import (
	"context"
	"errors"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/sandbox"
	"github.com/tanto-repair/tanto/cmd/tanto/internal/trace"
)

// traceRequest asks a host to record the points of a file. js/trace.cjs reads it.
type traceRequest struct {
	// Kind is "values" or "tallies".
	Kind string `json:"kind"`
	// OfFailing says whether the failing or the passing tests are recorded.
	OfFailing bool `json:"ofFailing"`
	// Limit is the time in milliseconds that recording may add to a test. Later visits of that test go unrecorded.
	Limit float64 `json:"limit"`
}

// traced is the record of one point.
type traced struct {
	Values []trace.Value
	trace.Tally
}

const failingTraceLimit, passingTraceLimit = 100, 4

// Tracer evaluates expressions within one file, unpatched. That takes a runner that is kept loaded.
// Without one, or if the expressions upset the tests, it reports that no test reached a point.
type Tracer struct {
	worker *Worker
	path   string
}

// Tracer returns one that uses this worker.
func (w *Worker) Tracer(path string) Tracer { return Tracer{w, path} }

// Values lists, for each point, the values of its expressions in the failing tests.
func (t Tracer) Values(ctx context.Context, points []trace.Point) ([][]trace.Value, error) {
	records, err := t.run(ctx, points, traceRequest{"values", true, failingTraceLimit})
	values := make([][]trace.Value, len(points))
	for i := range values {
		values[i] = records[i].Values
	}
	return values, err
}

// Tallies counts, for each point, the truth values of its expressions in the failing tests or in the passing ones.
func (t Tracer) Tallies(ctx context.Context, points []trace.Point, ofFailing bool) ([]trace.Tally, error) {
	request := traceRequest{"tallies", ofFailing, passingTraceLimit}
	if ofFailing {
		request.Limit = failingTraceLimit
	}
	records, err := t.run(ctx, points, request)
	tallies := make([]trace.Tally, len(points))
	for i := range tallies {
		tallies[i] = records[i].Tally
	}
	return tallies, err
}

func (t Tracer) run(ctx context.Context, points []trace.Point, asked traceRequest) (records map[int]traced, err error) {
	w, s := t.worker, t.worker.suite
	p, err := w.planFor(ctx, t.path)
	if err != nil || p.method != inHost {
		return nil, err
	}
	r := s.requestFor(firstTests(s.survey.failing))
	if !asked.OfFailing {
		r = s.passingRequest()
	}
	const patience = 10
	r.Trace, r.limits = &asked, limitsFor(s.survey.Tests, s.survey.times, patience)
	r.TestLimit += 2 * asked.Limit
	err = s.inTurn(func() error {
		if healthy, err := w.prepareHost(ctx, p); !healthy {
			return err
		}
		result, err := w.ask(ctx, r, s.edits(p, trace.Instrument(p.original, points)))
		if !asked.OfFailing || s.reproduces(result) {
			records = result.Traced
		}
		return err
	})
	if errors.Is(err, sandbox.ErrSessionEnded) {
		err = nil
	}
	return records, err
}

// passingRequest runs all the surveyed tests if that is quick, and else a sample.
func (s *Suite) passingRequest() request {
	const quick = 1500 // milliseconds
	r := s.sampleRequest()
	if s.survey.Wall < quick {
		r.Files, r.Only = s.survey.files(), nil
	}
	return r
}
