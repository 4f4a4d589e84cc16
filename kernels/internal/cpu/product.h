// Dense products, C = A B, in fp32 or with operands rounded to bfloat16.
//
// Tanto's are tall: many rows against a small B. So B is packed, a slab at a time, and stays in
// the second-level cache, while A and C stream past it once, a tile's rows at a time, each
// fetched during the tile before. Every element of C is summed in order of depth.

enum { SLAB_DEPTH = 256, SLAB_WIDTH = 256 };

// A thread's packed part of B, as panels of TILE_WIDTH columns. It is kept for the thread's
// next task of the same job.
typedef struct {
  float panels[(SLAB_DEPTH + LINE_FLOATS) * SLAB_WIDTH];
  float tiles[(SLAB_DEPTH + LINE_FLOATS) * SLAB_WIDTH];  // a transposed A
  int64_t job;
  const float *source;
} slab;
_Static_assert(sizeof(slab) <= WORKSPACE_BYTES, "a slab must fit a thread's workspace");

// Memory that will be needed soon, and is fetched a few lines at a time between tiles.
typedef struct {
  const float *next, *end;
} upcoming;

INLINE upcoming upcoming_rows(const float *matrix, int64_t width, int64_t first, int64_t last) {
  return matrix && first < last ? (upcoming){matrix + first * width, matrix + last * width} : (upcoming){0};
}

enum { STREAMS = 3 };

typedef struct {
  upcoming streams[STREAMS];
  int64_t lines;  // of each stream, before each tile
} lookahead;

INLINE void fetch_ahead(lookahead *ahead) {
  for (int s = 0; s < STREAMS; s++) {
    const float *next = ahead->streams[s].next;
    for (int64_t i = least(ahead->lines, (ahead->streams[s].end - next) / LINE_FLOATS); i > 0;
         i--, next += LINE_FLOATS) {
      __builtin_prefetch(next);
    }
    ahead->streams[s].next = next;
  }
}

static void pair_panels(float *panels, int64_t depth, int64_t width) {
  for (int64_t j = 0; j < width; j += TILE_WIDTH, panels += packed_stride(depth, TILE_WIDTH))
    pair_strip(panels, depth, TILE_WIDTH);
}

static void pack_slab(float *panels, const float *b, int64_t stride, int transposed, int64_t depth,
                      int64_t width, int bf16) {
  if (transposed) {
    pack_transposed(panels, b, stride, depth, width);
  } else {
    pack_strips(panels, b, stride, depth, width, TILE_WIDTH);
  }
  if (bf16) pair_panels(panels, depth, width);
}

typedef uint32_t __attribute__((may_alias)) float_bits;

// to = from + a panel, for a tile of `height` rows and one vector, or two if wide. Rows past
// `rows` repeat the last and are not stored.
INLINE void multiply_tile(float *to, const float *from, int64_t stride, strided a, const float *panel,
                          int64_t depth, int rows, int columns, int height, int wide, int pairs) {
  vec left[TILE_ROWS], right[TILE_ROWS];
  int64_t row_start[TILE_ROWS];
#pragma GCC unroll 12
  for (int i = 0; i < height; i++) {
    int64_t row = least(i, rows - 1);
    row_start[i] = row * a.row_stride;
    left[i] = load_optional(from, row * stride, columns);
    right[i] = load_optional(from, row * stride + LANES, columns - LANES);
  }
#pragma GCC unroll 4
  for (int64_t k = 0; k < depth; k++, a.data += a.column_stride, panel += TILE_WIDTH) {
    vec b_left = load(panel, LANES), b_right = load(panel + LANES, LANES);
#pragma GCC unroll 12
    for (int i = 0; i < height; i++) {
      vec x =
          pairs ? (vec)((uvec){0} + ((const float_bits *)a.data)[row_start[i]]) : splat(a.data[row_start[i]]);
      left[i] = pairs ? dot_pairs(x, b_left, left[i]) : multiply_add(x, b_left, left[i]);
      if (wide) right[i] = pairs ? dot_pairs(x, b_right, right[i]) : multiply_add(x, b_right, right[i]);
    }
  }
#pragma GCC unroll 12
  for (int i = 0; i < height; i++) {
    if (i >= rows) break;
    store(to + i * stride, left[i], columns);
    if (wide) store(to + i * stride + LANES, right[i], columns - LANES);
  }
}

// A transposed A is packed in strips of so many rows. Where several tiles fill a vector, they share a strip,
// which is then packed by aligned stores.
enum { STRIP_ROWS = LANES % TILE_ROWS == 0 ? LANES : TILE_ROWS };

// Whole tiles are kept out of line, so that the loop over depth has every register to itself.
#define WHOLE_TILE(name, row_step, depth_step, pairs)                                                        \
  __attribute__((noinline)) static void name(float *to, const float *from, int64_t stride, const float *a,   \
                                             int64_t row_stride, const float *panel, int64_t depth) {        \
    multiply_tile(to, from, stride, (strided){a, row_step, depth_step}, panel, depth, TILE_ROWS, TILE_WIDTH, \
                  TILE_ROWS, 1, pairs);                                                                      \
  }
WHOLE_TILE(plain_tile, row_stride, 1, 0)
WHOLE_TILE(plain_pairs_tile, row_stride, 1, 1)
WHOLE_TILE(transposed_tile, 1, STRIP_ROWS, 0)
WHOLE_TILE(transposed_pairs_tile, 1, STRIP_ROWS, 1)

// An edge takes the smallest tile that covers it.
#define EDGE_TILE(name, pairs)                                                                  \
  static void name(float *to, const float *from, int64_t stride, strided a, const float *panel, \
                   int64_t depth, int rows, int columns) {                                      \
    if (columns <= LANES) {                                                                     \
      multiply_tile(to, from, stride, a, panel, depth, rows, columns, TILE_ROWS, 0, pairs);     \
    } else if (rows <= 4) {                                                                     \
      multiply_tile(to, from, stride, a, panel, depth, rows, columns, 4, 1, pairs);             \
    } else {                                                                                    \
      multiply_tile(to, from, stride, a, panel, depth, rows, columns, TILE_ROWS, 1, pairs);     \
    }                                                                                           \
  }
EDGE_TILE(edge_tile, 0)
EDGE_TILE(edge_pairs_tile, 1)

// A product with one slab: C is [rows, width] within rows of `stride` floats.
typedef struct {
  const float *panels;
  const float *start;  // optional values to add
  float *c;
  int64_t depth, width, stride, bf16;
} slab_product;

// Computes up to TILE_ROWS rows of C, from `row` on. `a` is those rows of A: row-major or a
// packed tile, and in bf16 already paired.
static void multiply_rows(const slab_product *m, strided a, int64_t row, int rows, lookahead *ahead) {
  const int transposed = a.column_stride != 1, whole = rows == TILE_ROWS;
  const int64_t depth = m->bf16 ? pair_count(m->depth) : m->depth,
                apart = packed_stride(m->depth, TILE_WIDTH);
  const float *panel = m->panels;
  for (int64_t j = 0; j < m->width; j += TILE_WIDTH, panel += apart) {
    float *to = m->c + row * m->stride + j;
    const float *from = m->start ? m->start + row * m->stride + j : NULL;
    const int columns = least(TILE_WIDTH, m->width - j);
    fetch_ahead(ahead);
    if (whole && columns == TILE_WIDTH && m->bf16) {
      (transposed ? transposed_pairs_tile : plain_pairs_tile)(to, from, m->stride, a.data, a.row_stride,
                                                              panel, depth);
    } else if (whole && columns == TILE_WIDTH) {
      (transposed ? transposed_tile : plain_tile)(to, from, m->stride, a.data, a.row_stride, panel, depth);
    } else {
      (m->bf16 ? edge_pairs_tile : edge_tile)(to, from, m->stride, a, panel, depth, rows, columns);
    }
  }
}
