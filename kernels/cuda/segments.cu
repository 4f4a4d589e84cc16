// Message passing and pooling. A warp spans a row's columns, N to a thread: at width 128
// it reads a whole row in one 512-byte load.
#include "activations.cuh"
#include "types.cuh"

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

// segment_max, a row kernel with a block for each segment and tile of columns. Reads x once.
template <int N>
__device__ void segment_max(const segment_max_args &a, Block block) {
  constexpr int COLUMNS = ROW_LANES * N;
  __shared__ float maxima[BLOCK_ROWS][COLUMNS];
  __shared__ int winners[BLOCK_ROWS][COLUMNS];
  const int tiles = divide_up(a.width, COLUMNS), segment = block.index / tiles;
  const int first_column = block.index % tiles * COLUMNS, column = first_column + row_lane() * N;
  const int last = column < a.width ? a.offsets[segment + 1] : 0;
  float best[N];
  int winner[N];
  EACH_LANE(k) best[k] = 0, winner[k] = -1;
#pragma unroll 4
  for (int row = a.offsets[segment] + block_row(); row < last; row += BLOCK_ROWS) {
    const Pack<N> x = read<N>(a.x, row * a.width + column);
    EACH_LANE(k) {
      if (winner[k] < 0 || x.v[k] > best[k]) best[k] = x.v[k], winner[k] = row;
    }
  }
  EACH_LANE(k) {
    maxima[block_row()][row_lane() * N + k] = best[k];
    winners[block_row()][row_lane() * N + k] = winner[k];
  }
  __syncthreads();
  const int own = threadIdx.x;
  if (own >= COLUMNS || first_column + own >= a.width) return;
  float top = maxima[0][own];
  int top_row = winners[0][own];
  for (int other = 1; other < BLOCK_ROWS; other++) {
    const float rival = maxima[other][own];
    const int row = winners[other][own];
    if (row >= 0 && (rival > top || (rival == top && row < top_row))) top = rival, top_row = row;
  }
  write(a.out, segment * a.width + first_column + own, top);
  a.winner[segment * a.width + first_column + own] = top_row;
}
JOBS_KERNEL(segment_max_x1, segment_max_args, segment_max<1>, 4)
JOBS_KERNEL(segment_max_x8, segment_max_args, segment_max<8>, 4)

// segment_max_base, flat: starts dx from the base, or from zeros.
template <int N>
__device__ void segment_max_base(const segment_max_grad_args &a) {
  const Element e = flat_element<N>(a.width);
  if (e.row < a.rows) write(a.dx, e.at, read_optional<N>(a.base, e.at));
}
TYPED_KERNELS(segment_max_base, segment_max_grad_args)

// segment_max_grad, flat over [segments, width]. No two threads have the same winner and column.
KERNEL(segment_max_grad, segment_max_grad_args) {
  const Element e = flat_element<1>(a.width);
  if (e.row >= a.segments || a.winner[e.at] < 0) return;
  const int64_t at = a.winner[e.at] * a.width + e.column;
  write(a.dx, at, read(a.dx, at) + read(a.dy, e.at));
}
