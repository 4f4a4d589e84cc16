// A mock cuBLAS with the documented meaning of the calls that Tanto makes: column-major
// matrices, checked leading dimensions, and no reading of C when beta is 0.
#include <algorithm>
#include <vector>

#include "mock.h"

namespace {

// Values of cublasStatus_t and cublasOperation_t.
enum { SUCCESS = 0, NOT_INITIALIZED = 1, INVALID_VALUE = 7, EXECUTION_FAILED = 13 };
enum { OP_N = 0, OP_T = 1 };

struct Handle {
  CUstream stream = nullptr;
};

// A matrix that is rows x columns after its operation.
struct Matrix {
  const float *data;
  int operation, stride, rows, columns;

  bool valid() const {
    const int height = operation == OP_N ? rows : columns, length = operation == OP_N ? columns : rows;
    return (operation == OP_N || operation == OP_T) && height > 0 && length > 0 && stride >= height &&
           is_device_memory(data, (size_t(stride) * (length - 1) + height) * sizeof(float));
  }

  float at(size_t row, size_t column) const {
    return operation == OP_N ? data[row + column * stride] : data[column + row * stride];
  }
};

}  // namespace

extern "C" {

int cublasCreate_v2(Handle **handle) {
  if (!context_is_current()) return NOT_INITIALIZED;
  *handle = new Handle;
  return SUCCESS;
}

int cublasDestroy_v2(Handle *handle) {
  delete handle;
  return context_is_current() ? SUCCESS : NOT_INITIALIZED;
}

int cublasSetStream_v2(Handle *handle, CUstream stream) {
  handle->stream = stream;
  return SUCCESS;
}

int cublasSgemm_v2(Handle *handle, int op_a, int op_b, int m, int n, int k, const float *alpha_at,
                   const float *a_data, int lda, const float *b_data, int ldb, const float *beta_at, float *c,
                   int ldc) {
  const Matrix a{a_data, op_a, lda, m, k}, b{b_data, op_b, ldb, k, n};
  if (!a.valid() || !b.valid() || !Matrix{c, OP_N, ldc, m, n}.valid()) return INVALID_VALUE;
  const float alpha = *alpha_at, beta = *beta_at;
  const CUresult status = enqueue(handle->stream, [=] {
    for (size_t j = 0; j < size_t(n); j++) {
      std::vector<float> column(m);
      for (int p = 0; p < k; p++) {
        const float factor = b.at(p, j);
        for (int i = 0; i < m; i++) column[i] += a.at(i, p) * factor;
      }
      for (int i = 0; i < m; i++)
        c[i + j * ldc] = alpha * column[i] + (beta == 0 ? 0 : beta * c[i + j * ldc]);
    }
  });
  return status == CUDA_SUCCESS ? SUCCESS : EXECUTION_FAILED;
}
}
