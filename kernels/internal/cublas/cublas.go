//go:build cuda

// Package cublas opens cuBLAS at run time, and binds the little of it that Tanto calls.
package cublas

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct {
	void *handle;
	int (*create)(void **);
	int (*destroy)(void *);
	int (*set_stream)(void *, void *);
	int (*sgemm)(void *, int, int, int, int, int, const float *, const float *, int, const float *, int,
	             const float *, float *, int);
} blas;

static int blas_load(blas *b, const char *name) {
	void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
	return library && (b->create = dlsym(library, "cublasCreate_v2")) && (b->destroy = dlsym(library, "cublasDestroy_v2")) &&
	       (b->set_stream = dlsym(library, "cublasSetStream_v2")) && (b->sgemm = dlsym(library, "cublasSgemm_v2"));
}

static int blas_start(blas *b, void *stream) {
	int status = b->create(&b->handle);
	if (status == 0 && (status = b->set_stream(b->handle, stream)) != 0) b->destroy(b->handle);
	return status;
}

static int blas_stop(blas *b) { return b->destroy(b->handle); }

static int blas_sgemm(blas *b, int op_a, int op_b, int m, int n, int k, uint64_t a, int lda, uint64_t bm, int ldb, uint64_t c) {
	const float one = 1, zero = 0;
	return b->sgemm(b->handle, op_a, op_b, m, n, k, &one, (const float *)a, lda, (const float *)bm, ldb, &zero, (float *)c, m);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"unsafe"
)

// Handle is cuBLAS on one stream. Its calls need that stream's context to be current.
type Handle struct{ blas C.blas }

// Open takes the newest cuBLAS that starts with this driver.
func Open(stream unsafe.Pointer) (*Handle, error) {
	h, err := &Handle{}, errors.New("cuBLAS is not installed: neither libcublas.so.13 nor libcublas.so.12 is on the library path")
	for _, name := range []string{"libcublas.so.13", "libcublas.so.12"} {
		text := C.CString(name)
		loaded := C.blas_load(&h.blas, text) != 0
		C.free(unsafe.Pointer(text))
		if loaded {
			if err = check("start "+name, C.blas_start(&h.blas, stream)); err == nil {
				return h, nil
			}
		}
	}
	return nil, err
}

func check(what string, status C.int) error {
	if status != 0 {
		return fmt.Errorf("%s: cuBLAS status %d", what, status)
	}
	return nil
}

// Operand is a packed row-major matrix in device memory, to be used as it is or transposed.
type Operand struct {
	Address    uint64
	Transposed bool
}

// layout gives the cublasOperation_t and the leading dimension of an operand used as rows x columns.
func (o Operand) layout(rows, columns int) (operation, stride C.int) {
	if o.Transposed {
		return 1, C.int(rows)
	}
	return 0, C.int(columns)
}

// Multiply queues out[rows, width] = a[rows, depth] b[depth, width]. cuBLAS is
// column-major, where the same bytes are the transposes, so it is asked for b' a'.
func (h *Handle) Multiply(out uint64, a, b Operand, rows, depth, width int) error {
	opA, strideA := a.layout(rows, depth)
	opB, strideB := b.layout(depth, width)
	return check("multiply", C.blas_sgemm(&h.blas, opB, opA, C.int(width), C.int(rows), C.int(depth),
		C.uint64_t(b.Address), strideB, C.uint64_t(a.Address), strideA, C.uint64_t(out)))
}

// Close releases the handle.
func (h *Handle) Close() error { return check("stop", C.blas_stop(&h.blas)) }
