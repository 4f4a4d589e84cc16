// The two sums for each column that a batch norm needs, as a row kernel's block gathers them.
#pragma once
#include "types.cuh"

template <int N>
__device__ inline Pack<N> centred(Pack<N> x, const Pack<N> &mean) {
  EACH_LANE(k) x.v[k] -= mean.v[k];
  return x;
}

template <int N>
struct ColumnSums {
  static constexpr int COLUMNS = ROW_LANES * N, SHARED_FLOATS = BLOCK_ROWS * 2 * COLUMNS;
  Pack<N> plain, weighted;

  __device__ void add(const Pack<N> &x, const Pack<N> &weight) {
    EACH_LANE(k) plain.v[k] += x.v[k], weighted.v[k] += x.v[k] * weight.v[k];
  }

  // Leaves the block's sums in rows 2 * partial and 2 * partial + 1. Every thread must call it.
  __device__ void store(float *shared, float *to, int partial, int64_t width, int first_column) const {
    __syncthreads();
    ::store(shared + 2 * block_row() * COLUMNS + row_lane() * N, plain);
    ::store(shared + (2 * block_row() + 1) * COLUMNS + row_lane() * N, weighted);
    __syncthreads();
    const int which = threadIdx.x / COLUMNS, column = first_column + threadIdx.x % COLUMNS;
    if (which >= 2 || column >= width) return;
    float sum = 0;
    UNROLLED(row, BLOCK_ROWS) sum += shared[2 * row * COLUMNS + threadIdx.x];
    to[(2 * partial + which) * width + column] = sum;
  }
};
