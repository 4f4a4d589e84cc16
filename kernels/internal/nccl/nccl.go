//go:build cuda

// Package nccl opens NCCL at run time, and binds the little of it that Tanto calls.
package nccl

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdint.h>
#include "binding.h"

static nccl_functions nccl;

static int load(void) {
	void *library = dlopen("libnccl.so.2", RTLD_NOW | RTLD_LOCAL);
#define BIND(name) &&(nccl.name = dlsym(library, #name))
	return library EACH_NCCL_FUNCTION(BIND);
}

static int new_id(nccl_id *id) { return nccl.ncclGetUniqueId(id); }
static int join(void **handle, int count, nccl_id *id, int rank) { return nccl.ncclCommInitRank(handle, count, *id, rank); }
static int leave(void *handle) { return nccl.ncclCommDestroy(handle); }
static const char *describe(int status) { return nccl.ncclGetErrorString(status); }

static int add_up(void *handle, uint64_t address, size_t count, void *stream) {
	return nccl.ncclAllReduce((void *)address, (void *)address, count, NCCL_FLOAT, NCCL_ADD, handle, stream);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/tanto-repair/tanto/kernels/internal/call"
)

// Communicator joins one GPU of each rank. Its calls need that GPU's context to be current.
type Communicator struct{ handle unsafe.Pointer }

// Join returns when every rank has called it.
func Join(ranks call.Ranks) (*Communicator, error) {
	if C.load() == 0 {
		return nil, errors.New("several GPUs need NCCL, and libnccl.so.2 is not on the library path")
	}
	var id C.nccl_id
	rank, count := ranks.Place()
	if rank == 0 {
		if err := check(C.new_id(&id)); err != nil {
			return nil, err
		}
	}
	if err := ranks.Broadcast(unsafe.Slice((*byte)(unsafe.Pointer(&id)), C.NCCL_ID_BYTES)); err != nil {
		return nil, err
	}
	c := &Communicator{}
	status := C.join(&c.handle, C.int(count), &id, C.int(rank))
	if status == C.NCCL_INVALID_USAGE {
		return nil, fmt.Errorf("%w; each rank needs a GPU of its own", check(status))
	}
	return c, check(status)
}

func check(status C.int) error {
	if status != 0 {
		return fmt.Errorf("NCCL: %s", C.GoString(C.describe(status)))
	}
	return nil
}

// Sum queues the sum over the ranks of some floats, in place.
func (c *Communicator) Sum(address uint64, floats int, stream unsafe.Pointer) error {
	return check(C.add_up(c.handle, C.uint64_t(address), C.size_t(floats), stream))
}

// Close must be called only after all queued sums have finished.
func (c *Communicator) Close() error { return check(C.leave(c.handle)) }
