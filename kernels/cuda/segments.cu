// Message passing and pooling.
#include "common.cuh"

// segment_sum, flat. At width 128 a warp owns a row, reads each source in one 512-byte
// load, and adds in link order. Moves about 4 * (links + rows) * width bytes: memory bound.
// Its gradient is the same kernel over the reversed links.
template <int N>
__device__ void segment_sum(const segment_sum_args &a) {
  const Element e = flat_element<N>(a.width);
  if (e.row >= a.rows) return;
  Pack<N> sum = load_optional<N>(a.base, e.at);
  const int last = a.offsets[e.row + 1];
#pragma unroll 4
  for (int i = a.offsets[e.row]; i < last; i++) {
    const Pack<N> x = load<N>(a.x + a.columns[i] * a.width + e.column);
    EACH_LANE(k) sum.v[k] += x.v[k];
  }
  store(a.out + e.at, sum);
}
FLAT_KERNELS(segment_sum, segment_sum_args)

// segment_max, tiled, with a block along x per segment. Reads x once.
KERNEL(segment_max, segment_max_args) {
  __shared__ float maxima[BLOCK];
  __shared__ int winners[BLOCK];
  const int64_t column = tile_column();
  const int last = column < a.width ? a.offsets[blockIdx.x + 1] : 0;
  float best = 0;
  int winner = -1;
  for (int row = a.offsets[blockIdx.x] + tile_row(); row < last; row += TILE_ROWS) {
    const float x = a.x[row * a.width + column];
    if (winner < 0 || x > best) best = x, winner = row;
  }
  maxima[threadIdx.x] = best;
  winners[threadIdx.x] = winner;
  __syncthreads();
  if (tile_row() > 0 || column >= a.width) return;
  for (int other = threadIdx.x + WARP; other < BLOCK; other += WARP) {
    const bool wins = maxima[other] > best || (maxima[other] == best && winners[other] < winner);
    if (winners[other] >= 0 && wins) best = maxima[other], winner = winners[other];
  }
  a.out[blockIdx.x * a.width + column] = best;
  a.winner[blockIdx.x * a.width + column] = winner;
}

// segment_max_grad, on the same grid. Writes every row, so dx needs no clearing.
KERNEL(segment_max_grad, segment_max_grad_args) {
  const int64_t column = tile_column();
  if (column >= a.width) return;
  const int winner = a.winner[blockIdx.x * a.width + column], last = a.offsets[blockIdx.x + 1];
  const float dy = a.dy[blockIdx.x * a.width + column];
  for (int row = a.offsets[blockIdx.x] + tile_row(); row < last; row += TILE_ROWS) {
    const int64_t at = row * a.width + column;
    a.dx[at] = (row == winner ? dy : 0) + (a.base ? a.base[at] : 0);
  }
}
