// Layer norm of rows that fit no epilogue, a warp per row. The row is read again from the first-level cache.
#include "types.cuh"

__device__ inline int64_t warp_row() { return int64_t(blockIdx.x) * TILE_ROWS + tile_row(); }

#define EACH_OF_ROW(at) \
  for (int64_t at = row * a.width + threadIdx.x % WARP * N; at < (row + 1) * a.width; at += WARP * N)

template <int N>
__device__ void layer_norm(const layer_norm_args &a) {
  const int64_t row = warp_row();
  if (row >= a.rows) return;
  float sum = 0, squares = 0;
  EACH_OF_ROW(at) {
    const Pack<N> x = read<N>(a.x, at);
    EACH_LANE(k) sum += x.v[k];
  }
  const float mean = lanes_sum<WARP>(sum) / a.width;
  EACH_OF_ROW(at) {
    const Pack<N> x = read<N>(a.x, at);
    EACH_LANE(k) squares += (x.v[k] - mean) * (x.v[k] - mean);
  }
  const float scale = 1 / sqrtf(lanes_sum<WARP>(squares) / a.width + float(a.epsilon));
  EACH_OF_ROW(at) {
    Pack<N> x = read<N>(a.x, at);
    EACH_LANE(k) x.v[k] = (x.v[k] - mean) * scale;
    write(a.out, at, x);
  }
  if (threadIdx.x % WARP == 0) a.scale[row] = scale;
}
TYPED_KERNELS(layer_norm, layer_norm_args)

template <int N>
__device__ void layer_norm_grad(const layer_norm_grad_args &a) {
  const int64_t row = warp_row();
  if (row >= a.rows) return;
  float sum = 0, products = 0;
  EACH_OF_ROW(at) {
    const Pack<N> dy = read<N>(a.dy, at), y = read<N>(a.y, at);
    EACH_LANE(k) sum += dy.v[k], products += dy.v[k] * y.v[k];
  }
  const float mean = lanes_sum<WARP>(sum) / a.width, along = lanes_sum<WARP>(products) / a.width;
  EACH_OF_ROW(at) {
    const Pack<N> dy = read<N>(a.dy, at), y = read<N>(a.y, at);
    Pack<N> dx = read_optional<N>(a.base, at);
    EACH_LANE(k) dx.v[k] += (dy.v[k] - mean - along * y.v[k]) * a.scale[row];
    write(a.dx, at, dx);
  }
}
TYPED_KERNELS(layer_norm_grad, layer_norm_grad_args)
