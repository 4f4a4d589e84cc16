// A mock cuBLAS with the documented meaning of the calls that Tanto makes: column-major
// matrices, checked leading dimensions, and no reading of C when beta is 0.
#include <algorithm>
#include <vector>

#include "instructions.h"
#include "mock.h"

namespace {

// Values of cublasStatus_t, cublasOperation_t, cudaDataType, cublasComputeType_t and cublasGemmAlgo_t.
enum { SUCCESS = 0, NOT_INITIALIZED = 1, INVALID_VALUE = 7, EXECUTION_FAILED = 13, NOT_SUPPORTED = 15 };
enum { OP_N = 0, OP_T = 1 };
enum { R_32F = 0, R_16BF = 14 };
enum { COMPUTE_32F = 68, COMPUTE_FAST_16BF = 75, COMPUTE_FAST_TF32 = 77, GEMM_DEFAULT = -1 };

struct Handle {
  CUstream stream = nullptr;
  bool has_workspace = false;
};

size_t bytes_of(int type) { return type == R_16BF ? 2 : 4; }

// A matrix that is rows x columns after its operation.
struct Matrix {
  const char *data;
  int type, operation, stride, rows, columns;

  bool valid() const {
    const int height = operation == OP_N ? rows : columns, length = operation == OP_N ? columns : rows;
    return (operation == OP_N || operation == OP_T) && height > 0 && length > 0 && stride >= height &&
           is_device_memory(data, (size_t(stride) * (length - 1) + height) * bytes_of(type));
  }

  // A bfloat16 is the upper half of a float.
  float get(size_t at) const {
    uint32_t bits = 0;
    memcpy(reinterpret_cast<char *>(&bits) + 4 - bytes_of(type), data + at * bytes_of(type), bytes_of(type));
    return __uint_as_float(bits);
  }

  void set(size_t at, float value) const {
    const uint32_t bits = rounded_bits(value, type == R_16BF ? 16 : 0);
    memcpy(const_cast<char *>(data) + at * bytes_of(type),
           reinterpret_cast<const char *>(&bits) + 4 - bytes_of(type), bytes_of(type));
  }

  // The elements, column by column, each to the nearest value without its low bits.
  std::vector<float> rounded(int dropped_bits) const {
    std::vector<float> values(size_t(rows) * columns);
    for (size_t column = 0, at = 0; column < size_t(columns); column++) {
      for (size_t row = 0; row < size_t(rows); row++, at++) {
        const float value = get(operation == OP_N ? row + column * stride : column + row * stride);
        values[at] = __uint_as_float(rounded_bits(value, dropped_bits));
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
                 const char *a_data, int a_type, int lda, const char *b_data, int b_type, int ldb,
                 const float *beta_at, char *c_data, int c_type, int ldc, int compute, int algorithm) {
  const Matrix a{a_data, a_type, op_a, lda, m, k}, b{b_data, b_type, op_b, ldb, k, n};
  const Matrix c{c_data, c_type, OP_N, ldc, m, n};
  if (!a.valid() || !b.valid() || !c.valid()) return INVALID_VALUE;
  const int dropped_bits = compute == COMPUTE_FAST_16BF ? 16 : compute == COMPUTE_FAST_TF32 ? 13 : 0;
  const bool in_fp32 = a_type == R_32F && c_type == R_32F;
  const bool in_bf16 = a_type == R_16BF && (c_type == R_16BF || c_type == R_32F) && compute == COMPUTE_32F;
  if (a_type != b_type || !(in_fp32 || in_bf16) || algorithm != GEMM_DEFAULT) return NOT_SUPPORTED;
  if (dropped_bits == 0 && compute != COMPUTE_32F) return NOT_SUPPORTED;
  if (thread_is_capturing() && !handle->has_workspace) return EXECUTION_FAILED;
  const float alpha = *alpha_at, beta = *beta_at;
  const CUresult status = enqueue(handle->stream, "product", [=] {
    if (!computes) return;
    const std::vector<float> left = a.rounded(dropped_bits), right = b.rounded(dropped_bits);
    for (size_t j = 0; j < size_t(n); j++) {
      std::vector<float> column(m);
      for (size_t p = 0; p < size_t(k); p++) {
        for (int i = 0; i < m; i++) column[i] += left[i + p * m] * right[p + j * k];
      }
      for (int i = 0; i < m; i++)
        c.set(i + j * ldc, alpha * column[i] + (beta == 0 ? 0 : beta * c.get(i + j * ldc)));
    }
  });
  return status == CUDA_SUCCESS ? SUCCESS : EXECUTION_FAILED;
}

int cublasGemmStridedBatchedEx(Handle *handle, int op_a, int op_b, int m, int n, int k, const float *alpha,
                               const char *a, int a_type, int lda, long long a_stride, const char *b,
                               int b_type, int ldb, long long b_stride, const float *beta, char *c,
                               int c_type, int ldc, long long c_stride, int count, int compute,
                               int algorithm) {
  int status = count < 0 || c_stride < 1LL * ldc * (n - 1) + m ? INVALID_VALUE : SUCCESS;
  for (int i = 0; i < count && status == SUCCESS; i++) {
    status = cublasGemmEx(handle, op_a, op_b, m, n, k, alpha, a + i * a_stride * bytes_of(a_type), a_type,
                          lda, b + i * b_stride * bytes_of(b_type), b_type, ldb, beta,
                          c + i * c_stride * bytes_of(c_type), c_type, ldc, compute, algorithm);
  }
  return status;
}
}
