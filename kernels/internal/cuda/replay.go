//go:build cuda

package cuda

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/tanto-repair/tanto/kernels/internal/call"
	"github.com/tanto-repair/tanto/kernels/internal/driver"
)

const mostRememberedLists = 1024

// replayer runs a list of calls as one CUDA graph from the second time that it sees it.
// The first time also loads every kernel, which cuBLAS cannot always do during a capture.
type replayer struct {
	lists map[string]*list
	key   []byte
}

type list struct {
	graph *driver.Graph // nil for a list seen once
	slots []uint64      // of all the graph's calls
}

func (r *replayer) run(l *launcher, calls []call.Call) (err error) {
	if len(calls) < 2 {
		return l.queueAll(calls)
	}
	r.key = r.key[:0]
	for _, c := range calls {
		r.key = append(r.key, c.Kernel...)
		r.key = append(r.key, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(c.Args))), 8*len(c.Args))...)
	}
	known := r.lists[string(r.key)]
	if known == nil {
		if r.lists == nil || len(r.lists) == mostRememberedLists {
			err = r.forget()
		}
		r.lists[string(r.key)] = &list{}
		return errors.Join(err, l.queueAll(calls))
	}
	if known.graph == nil {
		graph, err := driver.Capture(l.stream, func() error { return l.queueAll(calls) })
		if err != nil {
			return err
		}
		known.graph = graph
		for _, c := range calls {
			known.slots = append(known.slots, c.Args...)
		}
	}
	return known.graph.Launch(l.stream)
}

// forgetUsersOf drops every graph that has an argument within a range of addresses.
func (r *replayer) forgetUsersOf(start, end uint64) (err error) {
	for key, known := range r.lists {
		if slices.ContainsFunc(known.slots, func(slot uint64) bool { return start <= slot && slot < end }) {
			err = errors.Join(err, known.graph.Destroy())
			delete(r.lists, key)
		}
	}
	return err
}

func (r *replayer) forget() (err error) {
	for _, known := range r.lists {
		if known.graph != nil {
			err = errors.Join(err, known.graph.Destroy())
		}
	}
	r.lists = map[string]*list{}
	return err
}
