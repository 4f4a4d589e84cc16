// fused_sum, a row kernel: gathers, adds up and finishes each row in one pass. It reads each linked row
// once and writes each result once: memory bound.
#include "epilogue.cuh"

// Adds x[row_of(i)] for i = first, first + step, ... up to last, with several loads in flight.
template <class RowOf>
__device__ inline void add_rows(Pack<8> &sum, const float *x, int64_t width, int column, int first, int last,
                                int step, RowOf row_of) {
  constexpr int TOGETHER = 4;
  for (int i = first; i < last; i += TOGETHER * step) {
    int rows[TOGETHER];
    UNROLLED(j, TOGETHER) rows[j] = i + j * step < last ? row_of(i + j * step) : -1;
    if (is_bf16(x)) {
      Words<4> words[TOGETHER] = {};
      UNROLLED(j, TOGETHER) {
        if (rows[j] >= 0) words[j] = *(const Words<4> *)address_of(x, rows[j] * width + column);
      }
      UNROLLED(j, TOGETHER) sum += widened(words[j]);
    } else {
      UNROLLED(j, TOGETHER) sum += rows[j] >= 0 ? load<8>(x + rows[j] * width + column) : Pack<8>{};
    }
  }
}

// The whole chunks within a range, and how many of the range's items lie before and after them.
struct Chunks {
  int first, count, before, after;

  __device__ Chunks(int start, int end, int size)
      : first(divide_up(start, size)),
        count(most(end / size - first, 0)),
        before(count > 0 ? first * size - start : end - start),
        after(end - start - before - count * size) {}
};

// Adds the share of a term's row that falls to one of the job's `split` rows of threads.
__device__ inline void add_term(Pack<8> &sum, const fused_job &job, const fused_term &t, int row, int column,
                                int share) {
  const int64_t width = job.a.width;
  const int split = job.split;
  if (!t.offsets && job.slices == 1) return sum += read<8>(t.x, row * width + column, share == 0);
  if (!t.offsets) {
    const int rows = job.a.rows;
    return add_rows(sum, t.x, width, column, share, job.slices, split, [=](int i) { return i * rows + row; });
  }
  const int start = t.offsets[row], end = t.offsets[row + 1];
  const int32_t *columns = t.columns;
  if (!t.with || end - start < SMALL_CHUNK)
    return add_rows(sum, t.x, width, column, start + share, end, split, [=](int i) { return columns[i]; });

  constexpr int PER_LARGE = LARGE_CHUNK / SMALL_CHUNK;
  const Chunks small(start, end, SMALL_CHUNK), large(small.first, small.first + small.count, PER_LARGE);
  add_rows(sum, t.x, width, column, share, small.before + small.after, split,
           [=](int i) { return columns[start + i + (i < small.before ? 0 : small.count * SMALL_CHUNK)]; });
  const int lone = large.before + large.after;
  add_rows(sum, t.with, width, column, share, lone + large.count, split, [=](int i) {
    if (i >= lone) return (large.first + i - lone) * CHUNK_SUM_ROWS + PER_LARGE;
    const int chunk = small.first + i + (i < large.before ? 0 : large.count * PER_LARGE);
    return chunk / PER_LARGE * CHUNK_SUM_ROWS + chunk % PER_LARGE;
  });
}

// Gives the first of every `split` rows of threads the total of their sums. Every thread must call it.
__device__ inline void join_shares(Pack<8> &sum, Pack<8> *shared, int split) {
  shared[threadIdx.x] = sum;
  __syncthreads();
  if (block_row() % split == 0) {
    for (int share = 1; share < split; share++) sum += shared[threadIdx.x + share * ROW_LANES];
  }
  __syncthreads();
}

__device__ void fused_sum(const fused_job &job, Block block) {
  __shared__ Pack<8> shared[ColumnSums<8>::SHARED_FLOATS / 8];
  const fused_args &a = job.a;
  const int tiles = divide_up(a.width, TILE_COLUMNS), run = block.index / tiles, split = job.split;
  const int first = run * job.block_rows, last = least<int>(first + job.block_rows, a.rows);
  const int share = block_row() % split, own = block_row() / split, step = BLOCK_ROWS / split;
  const int first_column = block.index % tiles * TILE_COLUMNS;
  Epilogue<1> epilogue(a, first_column);
  ColumnSums<8> column_sums{};
  for (int row = first + own; row - own < last; row += step) {
    Pack<8> &sum = epilogue.x[0] = {};
    for (int t = 0; t < a.terms && row < last && epilogue.inside; t++)
      add_term(sum, job, a.term[t], row, epilogue.column, share);
    if (split > 1) join_shares(sum, shared, split);
    int group = 0;
    while (group + 1 < a.groups.count && row >= a.groups.ends[group]) group++;
    // The threads that handed their shares over count as past the last row.
    epilogue.finish(share == 0 ? row : last, last - 1, group, is_bf16(a.out), column_sums);
  }
  if (a.column_sums) column_sums.store(shared[0].v, a.column_sums, run, a.width, first_column);
}
JOBS_KERNEL(fused_sum_rows, fused_job, fused_sum, 3)

// chunk_sums: a block for each large chunk and tile of columns, and a row of threads for each small chunk.
__device__ void chunk_sums(const chunk_sums_args &a, Block block) {
  static_assert(BLOCK_ROWS * SMALL_CHUNK == LARGE_CHUNK);
  __shared__ Pack<8> shared[BLOCK];
  const int tiles = divide_up(a.width, TILE_COLUMNS), large = block.index / tiles, links = a.offsets[a.rows];
  if (large * LARGE_CHUNK >= links) return;
  const int column = block.index % tiles * TILE_COLUMNS + row_lane() * 8;
  const int first = large * LARGE_CHUNK + block_row() * SMALL_CHUNK;
  const bool inside = column < a.width && first + SMALL_CHUNK <= links;
  float *out = a.out + large * CHUNK_SUM_ROWS * a.width + column;
  Pack<8> sum{};
  if (inside) {
    add_rows(sum, a.x, a.width, column, first, first + SMALL_CHUNK, 1, [&](int i) { return a.columns[i]; });
    store(out + block_row() * a.width, sum);
  }
  join_shares(sum, shared, BLOCK_ROWS);
  if (inside && block_row() == 0) store(out + BLOCK_ROWS * a.width, sum);
}
JOBS_KERNEL(chunk_sums_rows, chunk_sums_args, chunk_sums, 4)
