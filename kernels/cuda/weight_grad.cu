// The gradients of weights and biases on tensor cores: small results, summed over many rows.
//
// A block streams one slice of the rows of x and dy through shared memory, and leaves a tile of partial sums.
// A second kernel adds those up in order. All the layers of a step share the two launches.
#include "tiles.cuh"

struct Stage {
  TileRow<TILE_COLUMNS> x[STAGE_ROWS], dy[STAGE_ROWS];
  float scale[STAGE_ROWS];
};
static_assert(sizeof(Stage) == STAGE_BYTES);

__device__ void weight_partials(const weight_partials_args &a, Block block) {
  constexpr int DOWN = 2, ACROSS = 4;
  Stage *stages = (Stage *)dynamic_shared();
  const int across = divide_up(a.width, TILE_COLUMNS), tiles = across * divide_up(a.depth, TILE_COLUMNS);
  const int slice = block.index / tiles, tile = block.index % tiles;
  const int first_depth = tile / across * TILE_COLUMNS, first_column = tile % across * TILE_COLUMNS;
  const int depth = least<int>(TILE_COLUMNS, a.depth - first_depth);
  const int columns = least<int>(TILE_COLUMNS, a.width - first_column);
  const GroupRows rows = nth_run(a.groups, a.slice_rows, slice);
  const int steps = divide_up(rows.count, STAGE_ROWS);
  const bool sums_bias = a.has_bias && first_depth == 0;

  auto start_loading = [&](int step) {
    Stage &stage = stages[step % STAGES];
    const int first = rows.first + step * STAGE_ROWS, count = rows.count - step * STAGE_ROWS;
    if (step < steps) {
      load_tile<TILE_COLUMNS>(stage.x, STAGE_ROWS,
                              {a.x, first * a.depth + first_depth, int(a.depth), count, depth});
      load_tile<TILE_COLUMNS>(stage.dy, STAGE_ROWS,
                              {a.dy, first * a.width + first_column, int(a.width), count, columns});
      if (a.scale && threadIdx.x < STAGE_ROWS)
        copy_async<4>(&stage.scale[threadIdx.x], a.scale + first + threadIdx.x, int(threadIdx.x) < count);
    }
    commit_copies();
  };

  const int warp_depth = tile_row() % 4 * DOWN * 16, warp_column = tile_row() / 4 * ACROSS * 16;
  Accumulator parts[DOWN][ACROSS] = {};
  Pack<8> bias{};
  for (int step = 0; step < STAGES - 1; step++) start_loading(step);
  for (int step = 0; step < steps; step++) {
    await_copies<STAGES - 2>();
    __syncthreads();
    start_loading(step + STAGES - 1);
    const Stage &stage = stages[step % STAGES];
    if (warp_depth < depth && warp_column < columns) {
      UNROLLED(half, STAGE_ROWS / 16) {
        Fragment left[DOWN];
        UNROLLED(i, DOWN) left[i] = left_fragment<true>(stage.x, warp_depth + 16 * i, 16 * half);
        UNROLLED(j, ACROSS) {
          const Fragment right = right_fragment<true>(stage.dy, warp_column + 16 * j, 16 * half);
          UNROLLED(i, DOWN) parts[i][j].add_product(left[i], right);
        }
      }
    }
    for (int row = block_row(); sums_bias && row < STAGE_ROWS; row += BLOCK_ROWS) {
      const Pack<8> dy = widened(*(const Words<4> *)&stage.dy[row][row_lane() * 8]);
      const float scale = a.scale ? stage.scale[row] : 1;
      UNROLLED(k, 8) bias.v[k] += scale * dy.v[k];
    }
  }

  float *partials = a.partials + slice * (a.depth + 1) * a.width + first_column;
  UNROLLED(i, DOWN) UNROLLED(j, ACROSS) UNROLLED(p, 4) {
    const int row = warp_depth + 16 * i + Accumulator::row(p);
    const int column = warp_column + 16 * j + Accumulator::column(p);
    if (row >= depth || column >= columns) continue;
    float *to = partials + (first_depth + row) * a.width + column;
    if (a.width % 2 == 0) {
      store(to, parts[i][j].pair(p));
    } else {
      to[0] = parts[i][j].at(p, 0);
      if (column + 1 < columns) to[1] = parts[i][j].at(p, 1);
    }
  }
  if (!sums_bias) return;
  auto shares = (float (*)[TILE_COLUMNS])dynamic_shared();
  __syncthreads();
  store(&shares[block_row()][row_lane() * 8], bias);
  __syncthreads();
  if (int(threadIdx.x) >= columns) return;
  float sum = 0;
  UNROLLED(row, BLOCK_ROWS) sum += shares[row][threadIdx.x];
  partials[a.depth * a.width + threadIdx.x] = sum;
}
JOBS_KERNEL(weight_partials_tiles, weight_partials_args, weight_partials, 2)

// Flat over each group's [depth + 1, width].
template <int N>
__device__ inline void add_partials(const weight_totals_args &a, Block block) {
  const int64_t weights = a.depth * a.width, size = weights + a.width;
  const int blocks = block.count / int(a.groups.count), group = block.index / blocks;
  const int64_t at = (int64_t(block.index % blocks) * BLOCK + threadIdx.x) * N;
  if (at >= (a.dbias ? size : weights)) return;
  int first = 0, last = 0;
  for (int g = 0, start = 0; g <= group; start = a.groups.ends[g++])
    first = last, last += divide_up(a.groups.ends[g] - start, a.slice_rows);
  const bool is_bias = at >= weights;
  const int64_t to = is_bias ? group * a.width + at - weights : group * weights + at;
  Pack<N> sum = load_optional<N>(is_bias ? a.dbias_base : a.dw_base, to);
#pragma unroll 8
  for (int slice = first; slice < last; slice++) sum += load<N>(a.partials + slice * size + at);
  store((is_bias ? a.dbias : a.dw) + to, sum);
}

__device__ void weight_totals(const weight_totals_args &a, Block block) {
  a.width % 4 == 0 ? add_partials<4>(a, block) : add_partials<1>(a, block);
}
JOBS_KERNEL(weight_totals_flat, weight_totals_args, weight_totals, 4)
