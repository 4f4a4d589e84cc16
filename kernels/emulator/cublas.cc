// A mock cuBLAS with the documented meaning of the calls that Tanto makes: column-major
// matrices, checked leading dimensions, and no reading of C when beta is 0.
#include <algorithm>
#include <vector>

#include "mock.h"

namespace {

// Values of cublasStatus_t, cublasOperation_t, cudaDataType, cublasComputeType_t and cublasGemmAlgo_t.
enum { SUCCESS = 0, NOT_INITIALIZED = 1, INVALID_VALUE = 7, EXECUTION_FAILED = 13, NOT_SUPPORTED = 15 };
enum { OP_N = 0, OP_T = 1 };
enum { R_32F = 0, COMPUTE_32F = 68, COMPUTE_FAST_16BF = 75, COMPUTE_FAST_TF32 = 77, GEMM_DEFAULT = -1 };

struct Handle {
  CUstream stream = nullptr;
  bool has_workspace = false;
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

  // The elements, column by column, each to the nearest value without its low bits.
  std::vector<float> rounded(int dropped_bits) const {
    std::vector<float> values(size_t(rows) * columns);
    for (size_t column = 0, at = 0; column < size_t(columns); column++) {
      for (size_t row = 0; row < size_t(rows); row++, at++) {
        values[at] = operation == OP_N ? data[row + column * stride] : data[column + row * stride];
        if (dropped_bits == 0 || values[at] != values[at]) continue;
        uint32_t &bits = reinterpret_cast<uint32_t &>(values[at]);
        bits = (bits + (1u << (dropped_bits - 1)) - 1 + (bits >> dropped_bits & 1)) >> dropped_bits
                                                                                           << dropped_bits;
      }
    }
    return values;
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
  *handle = {stream, false};
  return SUCCESS;
}

int cublasSetWorkspace_v2(Handle *handle, void *workspace, size_t bytes) {
  handle->has_workspace = size_t(workspace) % 256 == 0 && is_device_memory(workspace, bytes);
  return handle->has_workspace ? SUCCESS : INVALID_VALUE;
}

int cublasGemmEx(Handle *handle, int op_a, int op_b, int m, int n, int k, const float *alpha_at,
                 const float *a_data, int a_type, int lda, const float *b_data, int b_type, int ldb,
                 const float *beta_at, float *c, int c_type, int ldc, int compute, int algorithm) {
  const Matrix a{a_data, op_a, lda, m, k}, b{b_data, op_b, ldb, k, n};
  if (!a.valid() || !b.valid() || !Matrix{c, OP_N, ldc, m, n}.valid()) return INVALID_VALUE;
  const int dropped_bits = compute == COMPUTE_FAST_16BF ? 16 : compute == COMPUTE_FAST_TF32 ? 13 : 0;
  if (a_type != R_32F || b_type != R_32F || c_type != R_32F || algorithm != GEMM_DEFAULT)
    return NOT_SUPPORTED;
  if (dropped_bits == 0 && compute != COMPUTE_32F) return NOT_SUPPORTED;
  if (thread_is_capturing() && !handle->has_workspace) return EXECUTION_FAILED;
  const float alpha = *alpha_at, beta = *beta_at;
  const CUresult status = enqueue(handle->stream, "product", [=] {
    const std::vector<float> left = a.rounded(dropped_bits), right = b.rounded(dropped_bits);
    for (size_t j = 0; j < size_t(n); j++) {
      std::vector<float> column(m);
      for (size_t p = 0; p < size_t(k); p++) {
        for (int i = 0; i < m; i++) column[i] += left[i + p * m] * right[p + j * k];
      }
      for (int i = 0; i < m; i++)
        c[i + j * ldc] = alpha * column[i] + (beta == 0 ? 0 : beta * c[i + j * ldc]);
    }
  });
  return status == CUDA_SUCCESS ? SUCCESS : EXECUTION_FAILED;
}

int cublasGemmStridedBatchedEx(Handle *handle, int op_a, int op_b, int m, int n, int k, const float *alpha,
                               const float *a, int a_type, int lda, long long a_stride, const float *b,
                               int b_type, int ldb, long long b_stride, const float *beta, float *c,
                               int c_type, int ldc, long long c_stride, int count, int compute,
                               int algorithm) {
  int status = count < 0 || c_stride < 1LL * ldc * (n - 1) + m ? INVALID_VALUE : SUCCESS;
  for (int i = 0; i < count && status == SUCCESS; i++) {
    status = cublasGemmEx(handle, op_a, op_b, m, n, k, alpha, a + i * a_stride, a_type, lda, b + i * b_stride,
                          b_type, ldb, beta, c + i * c_stride, c_type, ldc, compute, algorithm);
  }
  return status;
}
}
