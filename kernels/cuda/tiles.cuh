// Tiles of bfloat16 in shared memory, and their 16x16 fragments for the tensor cores.
#pragma once
#include "types.cuh"

template <int COLUMNS>
using TileRow = bf16[COLUMNS + TILE_PITCH - TILE_COLUMNS];

// Part of a row-major tensor: `rows` by `columns`, from element `at` on.
struct Region {
  const float *tensor;
  int64_t at;
  int stride, rows, columns;
};

// Fills `filled` rows of a tile with a region, and with zeros around it. bfloat16 is copied
// asynchronously; fp32 is rounded on its way.
template <int COLUMNS>
__device__ inline void load_tile(TileRow<COLUMNS> *tile, int filled, Region from) {
  constexpr int N = 8, LANES = COLUMNS / N, STEP = BLOCK / LANES;
  const int column = threadIdx.x % LANES * N;
  const int rows = column < from.columns ? from.rows : 0;
  int row = threadIdx.x / LANES;
  int64_t at = from.at + int64_t(row) * from.stride + column;
  if (is_bf16(from.tensor)) {
    const char *source = address_of(from.tensor, at);
#pragma unroll 1
    for (; row < filled; row += STEP, source += int64_t(2 * STEP) * from.stride)
      copy_async<16>(&tile[row][column], source, row < rows);
    return;
  }
#pragma unroll 1
  for (; row < filled; row += STEP, at += int64_t(STEP) * from.stride) {
    Pack<N> x;
    EACH_LANE(k) x.v[k] = row < rows && column + k < from.columns ? from.tensor[at + k] : 0;
    *(Words<4> *)&tile[row][column] = narrowed(x);
  }
}

// Waits until the whole block can read the tiles that were loaded.
__device__ inline void await_tiles() {
  commit_copies();
  await_copies<0>();
  __syncthreads();
}

__device__ inline int round_to_fragments(int count) { return (count + 15) & ~15; }

// An operand of a product, 16 by 16.
struct Fragment {
  uint32_t r[4];
};

// Loads the left operand at a row and depth. The tile is [row][depth], or [depth][row] if DEPTH_FIRST.
template <bool DEPTH_FIRST, class Row>
__device__ inline Fragment left_fragment(const Row *tile, int row, int depth) {
  const int within = threadIdx.x % 8;
  row += threadIdx.x & 8, depth += (threadIdx.x & 16) / 2;
  Fragment f;
  load_matrices<DEPTH_FIRST>(f.r, DEPTH_FIRST ? &tile[depth + within][row] : &tile[row + within][depth]);
  return f;
}

// Loads the right operand. The tile is [column][depth], or [depth][column] if DEPTH_FIRST.
template <bool DEPTH_FIRST, class Row>
__device__ inline Fragment right_fragment(const Row *tile, int column, int depth) {
  const int within = threadIdx.x % 8;
  depth += threadIdx.x & 8, column += (threadIdx.x & 16) / 2;
  Fragment f;
  load_matrices<DEPTH_FIRST>(f.r,
                             DEPTH_FIRST ? &tile[depth + within][column] : &tile[column + within][depth]);
  return f;
}

// A result, 16 by 16. A thread holds four pairs of neighbouring columns.
struct Accumulator {
  float c[2][4];

  // Where pair p starts. A left operand's words are in the same order.
  __device__ static int row(int p) { return threadIdx.x % WARP / 4 + p % 2 * 8; }
  __device__ static int column(int p) { return threadIdx.x % 4 * 2 + p / 2 * 8; }
  __device__ float &at(int p, int k) { return c[p / 2][p % 2 * 2 + k]; }
  __device__ Pack<2> pair(int p) { return {{at(p, 0), at(p, 1)}}; }

  __device__ void add_product(const Fragment &left, const Fragment &right) {
    mma(c[0], left.r, right.r[0], right.r[1]);
    mma(c[1], left.r, right.r[2], right.r[3]);
  }

  __device__ Fragment as_left_operand() {
    Fragment f;
    UNROLLED(p, 4) f.r[p] = to_bf16_pair(at(p, 0), at(p, 1));
    return f;
  }
};
