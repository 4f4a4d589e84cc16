//go:build cuda

package cuda

import (
	"encoding/binary"
	"errors"

	"github.com/tanto-repair/tanto/kernels/internal/call"
	"github.com/tanto-repair/tanto/kernels/internal/driver"
)

const (
	// A short list gains nothing from a graph.
	fewestReplayedCalls = 16
	mostRememberedLists = 1024
)

// replayer runs a list of calls as one CUDA graph from the second time that it sees it.
// The first time also loads every kernel, which cuBLAS cannot always do during a capture.
type replayer struct {
	graphs map[string]*driver.Graph // nil for a list seen once
	key    []byte
}

func (r *replayer) run(l *launcher, calls []call.Call) (err error) {
	if len(calls) < fewestReplayedCalls {
		return l.queueAll(calls)
	}
	r.key = r.key[:0]
	for _, c := range calls {
		r.key = append(r.key, c.Kernel...)
		for _, slot := range c.Args {
			r.key = binary.LittleEndian.AppendUint64(r.key, slot)
		}
	}
	graph, seen := r.graphs[string(r.key)]
	if !seen {
		if r.graphs == nil || len(r.graphs) == mostRememberedLists {
			err = r.forget()
		}
		r.graphs[string(r.key)] = nil
		return errors.Join(err, l.queueAll(calls))
	}
	if graph == nil {
		if graph, err = driver.Capture(l.stream, func() error { return l.queueAll(calls) }); err != nil {
			return err
		}
		r.graphs[string(r.key)] = graph
	}
	return graph.Launch(l.stream)
}

func (r *replayer) forget() (err error) {
	for _, graph := range r.graphs {
		if graph != nil {
			err = errors.Join(err, graph.Destroy())
		}
	}
	r.graphs = map[string]*driver.Graph{}
	return err
}
