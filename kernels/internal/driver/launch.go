//go:build cuda

package driver

/*
#include <cuda.h>

static CUresult launch(CUfunction function, CUstream stream, unsigned x, unsigned y, unsigned z, unsigned threads,
                       unsigned shared_bytes, int overlaps, void *parameter) {
	CUlaunchAttribute overlap = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION};
	overlap.value.programmaticStreamSerializationAllowed = 1;
	const CUlaunchConfig config = {x, y, z, threads, 1, 1, shared_bytes, stream, &overlap, overlaps};
	return cuLaunchKernelEx(&config, function, &parameter, NULL);
}
*/
import "C"

import (
	"unsafe"

	"gorgonia.org/cu"
)

// Function is a kernel. It replaces cu.Function, which supports neither extra shared memory nor dependent launches.
type Function struct {
	handle      C.CUfunction
	sharedBytes int // the most that it has been allowed
}

// FindFunction looks a kernel up.
func FindFunction(module cu.Module, name string) (*Function, error) {
	found, err := module.Function(name)
	if err != nil {
		return nil, err
	}
	// A cu.Function is the driver's handle and nothing else.
	return &Function{handle: *(*C.CUfunction)(unsafe.Pointer(&found))}, nil
}

// Launch is a kernel's launch configuration.
type Launch struct {
	Grid                 [3]int
	Threads, SharedBytes int
	// Overlaps makes it a programmatic dependent launch, which needs compute capability 9.0.
	Overlaps bool
}

// Launch queues a kernel that has one parameter.
func (f *Function) Launch(stream cu.Stream, l Launch, parameter unsafe.Pointer) error {
	if l.SharedBytes > f.sharedBytes {
		status := C.cuFuncSetAttribute(f.handle, C.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, C.int(l.SharedBytes))
		if err := check("allow shared memory", status); err != nil {
			return err
		}
		f.sharedBytes = l.SharedBytes
	}
	var overlaps C.int
	if l.Overlaps {
		overlaps = 1
	}
	return check("launch", C.launch(f.handle, handleOf(stream), C.uint(l.Grid[0]), C.uint(l.Grid[1]), C.uint(l.Grid[2]),
		C.uint(l.Threads), C.uint(l.SharedBytes), overlaps, parameter))
}
