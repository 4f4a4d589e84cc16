// Layer norm, a warp per row. The row is read again from the first-level cache, so forward
// moves 8 bytes an element, and backward 12 to 16.
#include "common.cuh"

__device__ inline float warp_sum(float value) {
  for (int distance = WARP / 2; distance > 0; distance /= 2)
    value += __shfl_xor_sync(0xffffffffu, value, distance);
  return value;
}

__device__ inline int64_t warp_row() { return int64_t(blockIdx.x) * TILE_ROWS + tile_row(); }

#define EACH_OF_ROW(i) \
  for (int64_t i = row * a.width + threadIdx.x % WARP; i < (row + 1) * a.width; i += WARP)

KERNEL(layer_norm, layer_norm_args) {
  const int64_t row = warp_row();
  if (row >= a.rows) return;
  float sum = 0, squares = 0;
  EACH_OF_ROW(i) sum += a.x[i];
  const float mean = warp_sum(sum) / a.width;
  EACH_OF_ROW(i) squares += (a.x[i] - mean) * (a.x[i] - mean);
  const float scale = 1 / sqrtf(warp_sum(squares) / a.width + float(a.epsilon));
  EACH_OF_ROW(i) a.out[i] = (a.x[i] - mean) * scale;
  if (threadIdx.x % WARP == 0) a.scale[row] = scale;
}

KERNEL(layer_norm_grad, layer_norm_grad_args) {
  const int64_t row = warp_row();
  if (row >= a.rows) return;
  float sum = 0, products = 0;
  EACH_OF_ROW(i) sum += a.dy[i], products += a.dy[i] * a.y[i];
  const float mean = warp_sum(sum) / a.width, along = warp_sum(products) / a.width;
  EACH_OF_ROW(i) a.dx[i] = (a.base ? a.base[i] : 0) + (a.dy[i] - mean - along * a.y[i]) * a.scale[row];
}
