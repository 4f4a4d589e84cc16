//go:build cuda

package driver

// #include <cuda.h>
import "C"

import (
	"errors"
	"fmt"
	"unsafe"

	"gorgonia.org/cu"
)

// This file binds what gorgonia.org/cu leaves out: pinned memory, and captured graphs.

func check(what string, status C.CUresult) error {
	if status != C.CUDA_SUCCESS {
		return fmt.Errorf("%s: CUDA error %d", what, status)
	}
	return nil
}

func handleOf(stream cu.Stream) C.CUstream { return C.CUstream(unsafe.Pointer(stream.C())) }

// AllocPinned returns host memory that the GPU can read by itself. cu.MemFreeHost frees it.
func AllocPinned(bytes int) ([]byte, error) {
	var memory unsafe.Pointer
	if err := check("allocate pinned memory", C.cuMemHostAlloc(&memory, C.size_t(bytes), 0)); err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(memory), bytes), nil
}

// Graph is captured work that one call replays.
type Graph struct{ executable C.CUgraphExec }

// Capture records what queue puts on the stream, without running it.
func Capture(stream cu.Stream, queue func() error) (*Graph, error) {
	if err := check("begin a capture", C.cuStreamBeginCapture(handleOf(stream), C.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)); err != nil {
		return nil, err
	}
	var graph C.CUgraph
	err := errors.Join(queue(), check("end a capture", C.cuStreamEndCapture(handleOf(stream), &graph)))
	if graph != nil {
		defer C.cuGraphDestroy(graph)
	}
	if err != nil {
		return nil, err
	}
	g := &Graph{}
	return g, check("instantiate a graph", C.cuGraphInstantiate(&g.executable, graph, 0))
}

// Launch queues the captured work.
func (g *Graph) Launch(stream cu.Stream) error {
	return check("launch a graph", C.cuGraphLaunch(g.executable, handleOf(stream)))
}

// Destroy frees the graph, once any launch of it has finished.
func (g *Graph) Destroy() error { return check("destroy a graph", C.cuGraphExecDestroy(g.executable)) }
