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
	int (*set_workspace)(void *, void *, size_t);
	int (*gemm)(void *, int, int, int, int, int, const void *, const void *, int, int, const void *, int, int,
	            const void *, void *, int, int, int, int);
	int (*batched)(void *, int, int, int, int, int, const void *, const void *, int, int, long long, const void *, int, int,
	               long long, const void *, void *, int, int, long long, int, int, int);
} blas;

static int blas_load(blas *b, const char *name) {
	void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
	return library && (b->create = dlsym(library, "cublasCreate_v2")) && (b->destroy = dlsym(library, "cublasDestroy_v2")) &&
	       (b->set_stream = dlsym(library, "cublasSetStream_v2")) &&
	       (b->set_workspace = dlsym(library, "cublasSetWorkspace_v2")) && (b->gemm = dlsym(library, "cublasGemmEx")) &&
	       (b->batched = dlsym(library, "cublasGemmStridedBatchedEx"));
}

// The workspace comes last, because setting the stream resets it.
static int blas_start(blas *b, void *stream, uint64_t workspace, size_t bytes) {
	int status = b->create(&b->handle);
	if (status != 0) return status;
	if ((status = b->set_stream(b->handle, stream)) == 0) status = b->set_workspace(b->handle, (void *)workspace, bytes);
	if (status != 0) b->destroy(b->handle);
	return status;
}

static int blas_stop(blas *b) { return b->destroy(b->handle); }

static int blas_gemm(blas *b, int op_a, int op_b, int m, int n, int k, uint64_t a, int lda, uint64_t bm, int ldb,
                     float beta, uint64_t c, int count, int operands, int result, int compute) {
	enum { CUBLAS_GEMM_DEFAULT = -1 };
	const float one = 1;
	if (count > 1) {
		return b->batched(b->handle, op_a, op_b, m, n, k, &one, (void *)a, operands, lda, 1LL * m * k, (void *)bm, operands,
		                  ldb, 1LL * k * n, &beta, (void *)c, result, m, 1LL * m * n, count, compute, CUBLAS_GEMM_DEFAULT);
	}
	return b->gemm(b->handle, op_a, op_b, m, n, k, &one, (void *)a, operands, lda, (void *)bm, operands, ldb, &beta,
	               (void *)c, result, m, compute, CUBLAS_GEMM_DEFAULT);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/tanto-repair/tanto/kernels/internal/call"
)

// Handle is cuBLAS on one stream. Its calls need that stream's context to be current.
type Handle struct {
	blas    C.blas
	compute C.int
}

// WorkspaceBytes is NVIDIA's advice for Hopper. With a workspace, cuBLAS allocates nothing inside a captured step.
const WorkspaceBytes = 32 << 20

// computeTypes are CUBLAS_COMPUTE_32F, and its FAST_TF32 and FAST_16BF forms, which
// let tensor cores round fp32 operands as they read them.
var computeTypes = map[call.Precision]C.int{call.FP32: 68, call.TF32: 77, call.BF16: 75}

// Open loads the newest installed cuBLAS that works with this driver.
func Open(stream unsafe.Pointer, workspace uint64, precision call.Precision) (*Handle, error) {
	h, err := &Handle{compute: computeTypes[precision]}, errors.New("cuBLAS is not installed: neither libcublas.so.13 nor libcublas.so.12 is on the library path")
	for _, name := range []string{"libcublas.so.13", "libcublas.so.12"} {
		text := C.CString(name)
		loaded := C.blas_load(&h.blas, text) != 0
		C.free(unsafe.Pointer(text))
		if loaded {
			if err = check("start "+name, C.blas_start(&h.blas, stream, C.uint64_t(workspace), WorkspaceBytes)); err == nil {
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

// Matrix is a packed row-major matrix in device memory, to be used as it is or transposed.
type Matrix struct {
	Address          uint64
	BF16, Transposed bool
}

// dataType is CUDA_R_16BF or CUDA_R_32F.
func (o Matrix) dataType() C.int {
	if o.BF16 {
		return 14
	}
	return 0
}

// layout gives the cublasOperation_t and the leading dimension of an operand used as rows x columns.
func (o Matrix) layout(rows, columns int) (operation, stride C.int) {
	if o.Transposed {
		return 1, C.int(rows)
	}
	return 0, C.int(columns)
}

// Multiply queues out[rows, width] = a[rows, depth] b[depth, width], or with `onto` +=,
// for `count` products whose matrices lie end to end. a and b have the same type.
//
// cuBLAS is column-major, where the same bytes are the transposes, so it is asked for b' a'.
func (h *Handle) Multiply(out Matrix, onto bool, a, b Matrix, rows, depth, width, count int) error {
	opA, strideA := a.layout(rows, depth)
	opB, strideB := b.layout(depth, width)
	var beta C.float
	if onto {
		beta = 1
	}
	compute := h.compute
	if a.BF16 {
		compute = computeTypes[call.FP32]
	}
	return check("multiply", C.blas_gemm(&h.blas, opB, opA, C.int(width), C.int(rows), C.int(depth),
		C.uint64_t(b.Address), strideB, C.uint64_t(a.Address), strideA, beta, C.uint64_t(out.Address), C.int(count), a.dataType(), out.dataType(), compute))
}

// Close releases the handle.
func (h *Handle) Close() error { return check("stop", C.blas_stop(&h.blas)) }
