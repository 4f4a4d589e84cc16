// Batch norm with dropout, each way in three launches: partial sums, their totals, and a pass over the rows.
// The kernel that wrote the input can leave the partial sums instead.
//
// The first and last are row kernels, whose threads keep their columns' constants in registers.
#include "activations.cuh"
#include "column_sums.cuh"
#include "dropout.cu"

#define ON_DEVICE __device__ inline
#include "../internal/call/moments.h"

template <int N>
__device__ inline int norm_column() {
  return (blockIdx.y * ROW_LANES + row_lane()) * N;
}

// Calls `use` with what `fetch` read of each of this thread's rows, keeping several rows in flight.
template <int TOGETHER, class Fetch, class Use>
__device__ inline void each_row(Rows all, Fetch fetch, Use use) {
  const Rows rows = share_of(all);
  for (int first = rows.first + block_row(); first < rows.last; first += TOGETHER * BLOCK_ROWS) {
    decltype(fetch(0, true)) fetched[TOGETHER];
    UNROLLED(i, TOGETHER) fetched[i] = fetch(first + i * BLOCK_ROWS, first + i * BLOCK_ROWS < rows.last);
    UNROLLED(i, TOGETHER) {
      if (first + i * BLOCK_ROWS < rows.last) use(first + i * BLOCK_ROWS, fetched[i]);
    }
  }
}

template <int N>
__device__ inline void store_partials(const ColumnSums<N> &sums, float *scratch, int64_t width) {
  __shared__ Pack<N> shared[ColumnSums<N>::SHARED_FLOATS / N];
  sums.store(shared[0].v, scratch, blockIdx.x, width, blockIdx.y * ColumnSums<N>::COLUMNS);
}

// The two totals of a column, in a block that adds up TOTAL_COLUMNS. Only one thread owns them.
struct Totals {
  int64_t column;
  bool owned;
  double plain = 0, weighted = 0;

  __device__ Totals(const float *scratch, int64_t partials, int64_t width)
      : column(blockIdx.x * TOTAL_COLUMNS + threadIdx.x % TOTAL_COLUMNS),
        owned(threadIdx.x < TOTAL_COLUMNS && column < width) {
    __shared__ double shares[2][BLOCK];
    const int count = column < width ? partials : 0;
#pragma unroll 8
    for (int i = threadIdx.x / TOTAL_COLUMNS; i < count; i += BLOCK / TOTAL_COLUMNS)
      plain += scratch[2 * i * width + column], weighted += scratch[(2 * i + 1) * width + column];
    for (unsigned half = BLOCK / 2; half >= TOTAL_COLUMNS; half /= 2) {
      if (threadIdx.x >= half && threadIdx.x < 2 * half)
        shares[0][threadIdx.x] = plain, shares[1][threadIdx.x] = weighted;
      __syncthreads();
      if (threadIdx.x < half)
        plain += shares[0][threadIdx.x + half], weighted += shares[1][threadIdx.x + half];
    }
  }
};

template <int N>
__device__ void batch_norm_partials(const batch_norm_args &a) {
  const int column = norm_column<N>();
  ColumnSums<N> sums{};
  if (column < a.width) {
    const Pack<N> pivot = read<N>(a.x, column);
    each_row<4>(
        {0, *a.live}, [&](int row, bool wanted) { return read<N>(a.x, row * a.width + column, wanted); },
        [&](int, const Pack<N> &x) { sums.add(centred(x, pivot), centred(x, pivot)); });
  }
  store_partials(sums, a.scratch, a.width);
}
TYPED_KERNELS(batch_norm_partials, batch_norm_args, 3)

// An epilogue takes its sums about zero. It does that for bfloat16 alone, which has too few bits for a mean
// that would swamp the variance.
template <bool FROM_EPILOGUE>
__device__ void batch_norm_totals(const Reduction<batch_norm_args> &a) {
  const Totals t(a.scratch, a.partials, a.width);
  if (!t.owned) return;
  if (!a.training || a.all) return use_moments(&a, t.column, pooled_moments(&a, t.column));
  const float pivot = FROM_EPILOGUE || *a.live == 0 ? 0 : read(a.x, t.column);
  use_moments(&a, t.column, moments_of(&a, pivot, t.plain, t.weighted));
}
KERNEL(batch_norm_totals_pivoted, Reduction<batch_norm_args>) { batch_norm_totals<false>(a); }
KERNEL(batch_norm_totals_summed, Reduction<batch_norm_args>) { batch_norm_totals<true>(a); }

template <int N>
__device__ void batch_norm(const batch_norm_args &a) {
  const int column = norm_column<N>(), live = *a.live;
  if (column >= a.width) return;
  const Dropout drop(a);
  const Pack<N> mean = load<N>(a.saved + column), gain = load<N>(a.gain + column);
  const Pack<N> shift = load<N>(a.shift + column);
  Pack<N> scale = load<N>(a.saved + a.width + column);
  EACH_LANE(k) scale.v[k] *= gain.v[k];
  each_row<4>(
      {0, a.rows}, [&](int row, bool wanted) { return read<N>(a.x, row * a.width + column, wanted); },
      [&](int row, Pack<N> x) {
        EACH_LANE(k) x.v[k] = row < live ? (x.v[k] - mean.v[k]) * scale.v[k] + shift.v[k] : 0;
        write(a.out, row * a.width + column, drop(x, row, column));
      });
}
TYPED_KERNELS(batch_norm, batch_norm_args, 2)

// What the backward pass reads of a row.
template <int N>
struct NormRow {
  Pack<N> x, dy;

  __device__ static NormRow at(const batch_norm_grad_args &a, int row, int column, bool wanted) {
    return {read<N>(a.x, row * a.width + column, wanted), read<N>(a.dy, row * a.width + column, wanted)};
  }
};

template <int N>
__device__ void batch_norm_grad_partials(const batch_norm_grad_args &a) {
  const int column = norm_column<N>();
  ColumnSums<N> sums{};
  if (column < a.width) {
    const Dropout drop(a);
    const Pack<N> mean = load<N>(a.saved + column);
    each_row<4>(
        {0, *a.live}, [&](int row, bool wanted) { return NormRow<N>::at(a, row, column, wanted); },
        [&](int row, const NormRow<N> &r) { sums.add(drop(r.dy, row, column), centred(r.x, mean)); });
  }
  store_partials(sums, a.scratch, a.width);
}
TYPED_KERNELS(batch_norm_grad_partials, batch_norm_grad_args, 2)

KERNEL(batch_norm_grad_totals, Reduction<batch_norm_grad_args>) {
  const Totals t(a.scratch, a.partials, a.width);
  if (t.owned) use_gradient_sums(&a, t.column, t.plain, t.weighted);
}

template <int N>
__device__ void batch_norm_grad(const batch_norm_grad_args &a) {
  const int column = norm_column<N>(), live = *a.live;
  if (column >= a.width) return;
  const Dropout drop(a);
  const Pack<N> mean = load<N>(a.saved + column), scale = load<N>(a.saved + a.width + column);
  Pack<N> offset = load<N>((a.all ? a.all : a.dshift) + column), gain = load<N>(a.gain + column);
  Pack<N> along = load<N>((a.all ? a.all + a.width : a.dgain) + column);
  const float share = 1.0f / (a.all ? a.all[2 * a.width] : live);
  EACH_LANE(k) offset.v[k] *= share, along.v[k] *= share * scale.v[k], gain.v[k] *= scale.v[k];
  each_row<2>(
      {0, a.rows}, [&](int row, bool wanted) { return NormRow<N>::at(a, row, column, wanted); },
      [&](int row, const NormRow<N> &r) {
        Pack<N> d = drop(r.dy, row, column);
        EACH_LANE(k) d.v[k] = (d.v[k] - offset.v[k] - (r.x.v[k] - mean.v[k]) * along.v[k]) * gain.v[k];
        multiply_by_slope(d, r.x, a.activation);
        write(a.dx, row * a.width + column, row < live ? d : Pack<N>{});
      });
}
TYPED_KERNELS(batch_norm_grad, batch_norm_grad_args, 2)
