// product on tensor cores: gather, product by each group's weights, and the epilogue, in one kernel.
//
// A block makes ROWS by TILE_COLUMNS of the result, and each warp 32 rows of that. At the models' widths
// it is memory bound, and several blocks on a multiprocessor hide each other's loads.
#include "epilogue.cuh"
#include "tiles.cuh"

using ProductRow = TileRow<TILE_COLUMNS>;

// Starts to copy the rows of the links from `first` on, as many as the stage holds. Eight threads copy a row,
// a cache line at a time.
__device__ inline void stage_links(ProductRow *stage, const fused_term &t, int first, int end,
                                   int first_column) {
  constexpr int LANES = 8, STEP = BLOCK / LANES, EACH = TILE_COLUMNS / STEP;
  const int own = threadIdx.x / LANES, within = threadIdx.x % LANES * 8, depth = t.depth;
  int sources[EACH];
  UNROLLED(i, EACH) sources[i] = first + own + i * STEP < end ? t.columns[first + own + i * STEP] : -1;
  const bf16 *x = (const bf16 *)address_of(t.x, first_column + within);
  UNROLLED(i, EACH) {
    if (sources[i] < 0) break;
    UNROLLED(half, 2) {
      const int column = half * LANES * 8;
      copy_async<16>(&stage[own + i * STEP][within + column], x + int64_t(sources[i]) * depth + column,
                     first_column + within + column < depth);
    }
  }
}

// Sums the linked rows of a bfloat16 tensor into a tile. The links of consecutive rows are consecutive, so
// they are copied to `stage` a run at a time, all in flight at once, however they are spread over the rows.
template <int ROWS>
__device__ inline void gather_tile(ProductRow *tile, ProductRow *stage, int *offsets, const fused_term &t,
                                   GroupRows rows, int first_column) {
  constexpr int STAGED = TILE_COLUMNS;
  const int within = row_lane() * 8, column = first_column + within;
  const int begin = t.offsets[rows.first], end = t.offsets[rows.first + rows.count];
  if (threadIdx.x <= ROWS) offsets[threadIdx.x] = t.offsets[rows.first + least<int>(threadIdx.x, rows.count)];
  // Only one row can be unfinished at the end of a run, and its sum stays here.
  Pack<8> sum{};
  for (int run = begin; run == begin || run < end; run += STAGED) {
    stage_links(stage, t, run, end, first_column);
    await_tiles();
    for (int row = block_row(); row < ROWS; row += BLOCK_ROWS) {
      const int first = offsets[row] - run, last = offsets[row + 1] - run;
      for (int link = most(first, 0); link < least(last, STAGED); link++)
        sum += widened(*(const Words<4> *)&stage[link][within]);
      if (last > STAGED || (last <= 0 && run > begin)) continue;
      *(Words<4> *)&tile[row][within] = narrowed(sum);
      if (t.keeps_gathered && row < rows.count && column < t.depth)
        *(Words<4> *)address_of(t.gathered, (rows.first + row) * t.depth + column) = narrowed(sum);
      sum = {};
    }
    __syncthreads();
  }
}

// A warp's part of the result.
template <int ROWS>
struct WarpTile {
  static constexpr int DOWN = 2, ACROSS = ROWS / 32, WARPS_DOWN = ROWS / 32;
  Accumulator parts[DOWN][ACROSS];

  __device__ static int first_row() { return tile_row() % WARPS_DOWN * DOWN * 16; }
  __device__ static int first_column() { return tile_row() / WARPS_DOWN * ACROSS * 16; }

  template <bool TRANSPOSED>
  __device__ void add_product(const ProductRow *x, const ProductRow *w, int depth) {
#pragma unroll 2
    for (int k = 0; k < depth; k += 16) {
      Fragment left[DOWN];
      UNROLLED(i, DOWN) left[i] = left_fragment<false>(x, first_row() + 16 * i, k);
      UNROLLED(j, ACROSS) {
        const Fragment right = right_fragment<!TRANSPOSED>(w, first_column() + 16 * j, k);
        UNROLLED(i, DOWN) parts[i][j].add_product(left[i], right);
      }
    }
  }

  __device__ void store(float (*to)[TILE_PITCH]) {
    UNROLLED(i, DOWN) UNROLLED(j, ACROSS) UNROLLED(p, 4) {
      const int row = first_row() + 16 * i + Accumulator::row(p);
      ::store(&to[row][first_column() + 16 * j + Accumulator::column(p)], parts[i][j].pair(p));
    }
  }
};

// Asks for what the epilogue will read, so that it is in the cache by then.
__device__ inline void prefetch_tile(const float *tensor, int64_t width, GroupRows rows, int first_column) {
  const int row = threadIdx.x / 2, column = first_column + threadIdx.x % 2 * TILE_COLUMNS / 2;
  if (tensor && row < rows.count && column < width)
    prefetch(address_of(tensor, (rows.first + row) * width + column));
}

// A width that is no multiple of 8 has no 16-byte accesses, and only the steps of linear_args.
__device__ inline void finish_odd_width(const fused_args &a, float (*sums)[TILE_PITCH], GroupRows rows,
                                        int first_column) {
  const int columns = least<int>(TILE_COLUMNS, a.width - first_column);
  for (int i = threadIdx.x; i < rows.count * columns; i += BLOCK) {
    const int row = rows.first + i / columns, column = first_column + i % columns;
    const int64_t at = row * a.width + column;
    float x = sums[i / columns][i % columns];
    if (a.bias) x += (a.scale ? a.scale[row] : 1) * a.bias[rows.group * a.width + column];
    if (a.base) x += a.base[at];
    a.out[at] = a.sloped ? x * slope(a.y[at], a.activation) : activate(x, a.activation);
  }
}

template <int ROWS>
__device__ void product(const fused_job &job, Block block) {
  const fused_args &a = job.a;
  ProductRow *x = (ProductRow *)dynamic_shared(), *w = x + ROWS;
  const int tiles = divide_up(a.width, TILE_COLUMNS), slices = job.slices;
  const int first_column = block.index % tiles * TILE_COLUMNS;
  const int slice = block.index / tiles % slices, run = block.index / tiles / slices;
  const int columns = least<int>(TILE_COLUMNS, a.width - first_column);
  const GroupRows rows = nth_run(a.groups, ROWS, run);
  prefetch_tile(a.base, a.width, rows, first_column);
  prefetch_tile(a.y, a.width, rows, first_column);

  WarpTile<ROWS> result{};
  for (int term = 0; term < a.terms; term++) {
    const fused_term &t = a.term[term];
    for (int k = slice * TILE_COLUMNS; k < t.depth; k += slices * TILE_COLUMNS) {
      const int depth = least<int>(TILE_COLUMNS, t.depth - k);
      if (t.offsets) {
        gather_tile<ROWS>(x, w, (int *)(w + TILE_COLUMNS), t, rows, k);
      } else {
        load_tile<TILE_COLUMNS>(x, ROWS, {t.x, rows.first * t.depth + k, int(t.depth), rows.count, depth});
      }
      const int stride = ((a.transposed ? t.depth : a.width) + 7) & ~7;
      const Region weights =
          a.transposed
              ? Region{t.with, (rows.group * a.width + first_column) * stride + k, stride, columns, depth}
              : Region{t.with, (rows.group * t.depth + k) * stride + first_column, stride, depth, columns};
      load_tile<TILE_COLUMNS>(w, a.transposed ? TILE_COLUMNS : round_to_fragments(depth), weights);
      await_tiles();
      if (result.first_column() < columns && a.transposed) {
        result.template add_product<true>(x, w, depth);
      } else if (result.first_column() < columns) {
        result.template add_product<false>(x, w, depth);
      }
      __syncthreads();
    }
  }

  // Passing through shared memory gives each row to neighbouring threads, for whole-line writes.
  auto sums = (float (*)[TILE_PITCH])dynamic_shared();
  result.store(sums);
  __syncthreads();
  if (a.width % 8 != 0) return finish_odd_width(a, sums, rows, first_column);
  constexpr int TOGETHER = ROWS < 64 ? 2 : 4;
  Epilogue<TOGETHER> epilogue(a, first_column);
  ColumnSums<8> column_sums{};
  const int first = slice * a.rows + rows.first;
#pragma unroll 1
  for (int done = 0; done < ROWS; done += TOGETHER * BLOCK_ROWS) {
    UNROLLED(i, TOGETHER) epilogue.x[i] = load<8>(&sums[done + i * BLOCK_ROWS + block_row()][row_lane() * 8]);
    epilogue.finish(first + done + block_row(), first + rows.count - 1, rows.group, true, column_sums);
  }
  if (a.column_sums) column_sums.store(sums[0], a.column_sums, run, a.width, first_column);
}
JOBS_KERNEL(product_32, fused_job, product<32>, 2)
JOBS_KERNEL(product_64, fused_job, product<64>, 3)
#if __CUDA_ARCH__ >= 900
JOBS_KERNEL(product_128, fused_job, product<128>, 2)
#else  // where two blocks would spill registers
JOBS_KERNEL(product_128, fused_job, product<128>, 1)
#endif

// cast: a thread for 8 elements of the result.
__device__ void cast(const cast_args &a, Block block) {
  constexpr int N = 8;
  const int packs = divide_up(a.width, N), pack = block.index * BLOCK + threadIdx.x;
  const int row = pack / packs, column = pack % packs * N;
  if (row >= a.rows) return;
  Pack<N> x;
  if (a.width % N == 0) {
    x = load<N>(a.x + row * a.width + column);
  } else {
    EACH_LANE(k) x.v[k] = column + k < a.width ? a.x[row * a.width + column + k] : 0;
  }
  write(a.out, int64_t(pack) * N, x);
}
JOBS_KERNEL(cast_weights, cast_args, cast)
