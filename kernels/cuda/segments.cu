// Message passing and pooling. A warp spans a row's columns, N to a thread: at width 128
// it reads a whole row in one 512-byte load.
#include "common.cuh"

// A row with more links than this is a hub, and is split across the block's warps.
constexpr int HUB_LINKS = 32;

template <int N>
__device__ inline Pack<N> sum_links(const segment_sum_args &a, int first, int last, int step,
                                    int64_t column) {
  Pack<N> sum{};
#pragma unroll 4
  for (int i = first; i < last; i += step) {
    const Pack<N> x = load<N>(a.x + a.columns[i] * a.width + column);
    EACH_LANE(k) sum.v[k] += x.v[k];
  }
  return sum;
}

// segment_sum: gather, sum and activation in one pass, a warp per row. Moves about
// 4 * (links + rows) * width bytes: memory bound. Its gradient is the same kernel over the
// reversed links.
template <int N>
__device__ void segment_sum(const segment_sum_args &a) {
  __shared__ Pack<N> shares[BLOCK];
  const int64_t column = tile_column() * N, first_row = int64_t(blockIdx.x) * TILE_ROWS;
  const int rows = a.rows - first_row < TILE_ROWS ? a.rows - first_row : TILE_ROWS;
  const int32_t *offsets = a.offsets + first_row;
  const bool inside = column < a.width, has_row = inside && tile_row() < rows;
  Pack<N> sum{};
  if (has_row && offsets[tile_row() + 1] - offsets[tile_row()] <= HUB_LINKS) {
    sum = sum_links<N>(a, offsets[tile_row()], offsets[tile_row() + 1], 1, column);
  }
  const bool may_have_hubs = offsets[rows] - offsets[0] > HUB_LINKS;
  for (int row = 0; may_have_hubs && row < rows; row++) {
    if (offsets[row + 1] - offsets[row] <= HUB_LINKS) continue;
    if (inside)
      shares[threadIdx.x] = sum_links<N>(a, offsets[row] + tile_row(), offsets[row + 1], TILE_ROWS, column);
    __syncthreads();
    for (int share = threadIdx.x % WARP; inside && row == tile_row() && share < BLOCK; share += WARP) {
      EACH_LANE(k) sum.v[k] += shares[share].v[k];
    }
    __syncthreads();
  }
  if (!has_row) return;
  const int64_t at = (first_row + tile_row()) * a.width + column;
  const Pack<N> base = load_optional<N>(a.base, at);
  EACH_LANE(k) sum.v[k] = activate(sum.v[k] + base.v[k], a.activation);
  store(a.out + at, sum);
}
PACKED_KERNELS(segment_sum, segment_sum_args)

// segment_max: a block per segment, whose warps take its rows in turn. Reads x once.
template <int N>
__device__ void segment_max(const segment_max_args &a) {
  __shared__ float maxima[N][BLOCK];
  __shared__ int winners[N][BLOCK];
  const int64_t column = tile_column() * N;
  const int last = column < a.width ? a.offsets[blockIdx.x + 1] : 0;
  float best[N];
  int winner[N];
  EACH_LANE(k) best[k] = 0, winner[k] = -1;
#pragma unroll 4
  for (int row = a.offsets[blockIdx.x] + tile_row(); row < last; row += TILE_ROWS) {
    const Pack<N> x = load<N>(a.x + row * a.width + column);
    EACH_LANE(k) {
      if (winner[k] < 0 || x.v[k] > best[k]) best[k] = x.v[k], winner[k] = row;
    }
  }
  EACH_LANE(k) maxima[k][threadIdx.x] = best[k], winners[k][threadIdx.x] = winner[k];
  __syncthreads();
  if (tile_row() > 0 || column >= a.width) return;
  EACH_LANE(k) {
    for (int other = threadIdx.x + WARP; other < BLOCK; other += WARP) {
      const float rival = maxima[k][other];
      const int row = winners[k][other];
      if (row >= 0 && (rival > best[k] || (rival == best[k] && row < winner[k])))
        best[k] = rival, winner[k] = row;
    }
    a.out[blockIdx.x * a.width + column + k] = best[k];
    a.winner[blockIdx.x * a.width + column + k] = winner[k];
  }
}
PACKED_KERNELS(segment_max, segment_max_args)

// segment_max_grad, flat over [segments, width]. dx holds the base already, and no two
// threads have the same winner and column.
KERNEL(segment_max_grad, segment_max_grad_args) {
  const Element e = flat_element<1>(a.width);
  if (e.row < a.segments && a.winner[e.at] >= 0) a.dx[a.winner[e.at] * a.width + e.column] += a.dy[e.at];
}
