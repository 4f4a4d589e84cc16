// Package mpi opens Open MPI at run time, and binds the little of it that Tanto calls.
//
// Open MPI's handles, such as MPI_COMM_WORLD, are the addresses of objects in its library.
package mpi

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdlib.h>

static int (*init_thread)(int *, char ***, int, int *), (*finalize)(void), (*comm_rank)(void *, int *), (*comm_size)(void *, int *);
static int (*allreduce)(const void *, void *, int, void *, void *, void *), (*bcast)(void *, int, void *, int, void *);
static void *world, *sum, *floats, *doubles, *bytes;

// The library's plug-ins need its symbols to be global.
static const char *load(const char *name) {
	void *l = dlopen(name, RTLD_NOW | RTLD_GLOBAL);
	return l && (init_thread = dlsym(l, "MPI_Init_thread")) && (finalize = dlsym(l, "MPI_Finalize")) &&
	       (comm_rank = dlsym(l, "MPI_Comm_rank")) && (comm_size = dlsym(l, "MPI_Comm_size")) &&
	       (allreduce = dlsym(l, "MPI_Allreduce")) && (bcast = dlsym(l, "MPI_Bcast")) &&
	       (world = dlsym(l, "ompi_mpi_comm_world")) && (sum = dlsym(l, "ompi_mpi_op_sum")) &&
	       (floats = dlsym(l, "ompi_mpi_float")) && (doubles = dlsym(l, "ompi_mpi_double")) &&
	       (bytes = dlsym(l, "ompi_mpi_byte")) ? NULL : dlerror();
}

// After a failed load: the library has the standard's functions, but not Open MPI's handles.
static int is_another_mpi(void) { return init_thread && !world; }

static int start(int *rank, int *size) {
	enum { MPI_THREAD_SERIALIZED = 2, MPI_ERR_OTHER = 16 };
	int provided, status = init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
	if (status == 0 && provided < MPI_THREAD_SERIALIZED) status = MPI_ERR_OTHER;
	if (status == 0) status = comm_rank(world, rank);
	return status == 0 ? comm_size(world, size) : status;
}

static int add_up(void *values, int count, int size) {
	void *MPI_IN_PLACE = (void *)1;
	return allreduce(MPI_IN_PLACE, values, count, size == sizeof(float) ? floats : doubles, sum, world);
}

static int broadcast(void *content, int count) { return bcast(content, count, bytes, 0, world); }
static int stop(void) { return finalize(); }
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"unsafe"
)

// Start joins the job. Stop must come from the same goroutine, and other calls one at a time.
func Start(library string) (rank, size int, err error) {
	runtime.LockOSThread() // MPI must stop on the thread that started it
	name := C.CString(library)
	defer C.free(unsafe.Pointer(name))
	if cause := C.load(name); cause != nil && C.is_another_mpi() != 0 {
		return 0, 0, fmt.Errorf("%s is another MPI, such as MPICH or Intel MPI", library)
	} else if cause != nil {
		return 0, 0, errors.New(C.GoString(cause))
	}
	var place [2]C.int
	err = check(C.start(&place[0], &place[1]))
	return int(place[0]), int(place[1]), err
}

func check(status C.int) error {
	if status != 0 {
		return fmt.Errorf("MPI error %d", status)
	}
	return nil
}

// mostValues keeps a count within MPI's int.
const mostValues = 1 << 28

// Sum replaces each value by its sum over the ranks.
func Sum[T float32 | float64](values []T) error {
	for part := range slices.Chunk(values, mostValues) {
		if err := check(C.add_up(unsafe.Pointer(&part[0]), C.int(len(part)), C.int(unsafe.Sizeof(part[0])))); err != nil {
			return err
		}
	}
	return nil
}

// Broadcast gives every rank the bytes of rank 0.
func Broadcast(content []byte) error {
	return check(C.broadcast(unsafe.Pointer(&content[0]), C.int(len(content))))
}

// Stop waits for every rank to stop.
func Stop() error {
	defer runtime.UnlockOSThread()
	return check(C.stop())
}
