// Batch norm with dropout, each way in three launches: tiled partial sums, a thread per column that
// adds them up, and a flat pass. Forward moves 12 bytes an element, and backward 20.
#include "common.cuh"

#define ON_DEVICE __device__ inline
#include "../internal/call/moments.h"

// Leaves this block's two rows of partial sums.
__device__ inline void store_partials(float *scratch, int64_t width, float first, float second) {
  first = tile_sum(first), second = tile_sum(second);
  if (tile_row() > 0 || tile_column() >= width) return;
  scratch[2 * blockIdx.x * width + tile_column()] = first;
  scratch[(2 * blockIdx.x + 1) * width + tile_column()] = second;
}

__device__ inline double total_of(const float *scratch, int64_t partials, int64_t width, int64_t at) {
  double total = 0;
  for (int64_t i = 0; i < partials; i++) total += scratch[2 * i * width + at];
  return total;
}

KERNEL(batch_norm_partials, Reduction<batch_norm_args>) {
  const int64_t column = tile_column();
  const Rows rows = share_of({0, *a.live});
  float sum = 0, squares = 0;
#pragma unroll 4
  for (int64_t row = rows.first + tile_row(); row < rows.last && column < a.width; row += TILE_ROWS) {
    const float d = a.x[row * a.width + column] - a.x[column];
    sum += d;
    squares += d * d;
  }
  store_partials(a.scratch, a.width, sum, squares);
}

KERNEL(batch_norm_totals, Reduction<batch_norm_args>) {
  const int64_t c = flat_element<1>(a.width).at;
  if (c >= a.width) return;
  if (!a.training || a.all) return use_moments(&a, c, pooled_moments(&a, c));
  use_moments(&a, c,
              moments_of(&a, c, total_of(a.scratch, a.partials, a.width, c),
                         total_of(a.scratch, a.partials, a.width, a.width + c)));
}

template <int N>
__device__ void batch_norm(const batch_norm_args &a) {
  const Element e = flat_element<N>(a.width);
  if (e.row >= a.rows) return;
  if (e.row >= *a.live) return store(a.out + e.at, Pack<N>{});
  const Dropout drop(a);
  const Pack<N> mean = load<N>(a.saved + e.column), scale = load<N>(a.saved + a.width + e.column);
  const Pack<N> gain = load<N>(a.gain + e.column), shift = load<N>(a.shift + e.column);
  Pack<N> x = load<N>(a.x + e.at);
  EACH_LANE(k) x.v[k] = drop((x.v[k] - mean.v[k]) * scale.v[k] * gain.v[k] + shift.v[k], e.row, e.column + k);
  store(a.out + e.at, x);
}
PACKED_KERNELS(batch_norm, batch_norm_args)

KERNEL(batch_norm_grad_partials, Reduction<batch_norm_grad_args>) {
  const int64_t column = tile_column();
  const Rows rows = share_of({0, *a.live});
  float dshift = 0, dgain = 0;
  const Dropout drop(a);
#pragma unroll 4
  for (int64_t row = rows.first + tile_row(); row < rows.last && column < a.width; row += TILE_ROWS) {
    const float dy = drop(a.dy[row * a.width + column], row, column);
    dshift += dy;
    dgain += dy * (a.x[row * a.width + column] - a.saved[column]);
  }
  store_partials(a.scratch, a.width, dshift, dgain);
}

KERNEL(batch_norm_grad_totals, Reduction<batch_norm_grad_args>) {
  const int64_t c = flat_element<1>(a.width).at;
  if (c >= a.width) return;
  use_gradient_sums(&a, c, total_of(a.scratch, a.partials, a.width, c),
                    total_of(a.scratch, a.partials, a.width, a.width + c));
}

template <int N>
__device__ void batch_norm_grad(const batch_norm_grad_args &a) {
  const Element e = flat_element<N>(a.width);
  if (e.row >= a.rows) return;
  if (e.row >= *a.live) return store(a.dx + e.at, Pack<N>{});
  const Dropout drop(a);
  const Pack<N> mean = load<N>(a.saved + e.column), scale = load<N>(a.saved + a.width + e.column);
  const Pack<N> dshift = load<N>((a.all ? a.all : a.dshift) + e.column);
  const Pack<N> dgain = load<N>((a.all ? a.all + a.width : a.dgain) + e.column);
  const Pack<N> gain = load<N>(a.gain + e.column), x = load<N>(a.x + e.at);
  const float share = 1.0f / (a.all ? a.all[2 * a.width] : *a.live);
  Pack<N> d = load<N>(a.dy + e.at);
  EACH_LANE(k) {
    const float unit = (x.v[k] - mean.v[k]) * scale.v[k];
    const float centred = drop(d.v[k], e.row, e.column + k) - share * (dshift.v[k] + unit * dgain.v[k]);
    d.v[k] = centred * scale.v[k] * gain.v[k] * slope(x.v[k], a.activation);
  }
  store(a.dx + e.at, d);
}
PACKED_KERNELS(batch_norm_grad, batch_norm_grad_args)
