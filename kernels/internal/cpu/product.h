// Dense products, C = A B, in fp32 or with operands rounded to bfloat16.
//
// B is packed into panels that stay in the first-level cache, and A is read where it lies,
// through strides, so one register tile serves plain and transposed operands. Every element
// of C is summed in order of depth: how the work is split does not change its bits.

enum { TILE_WIDTH = 2 * LANES, PANEL_DEPTH = LANES > 8 ? 128 : 256, MOST_ROWS = 256 };

typedef struct {
  const float *data;
  int64_t row_stride, column_stride;
} strided;

typedef struct {
  strided a, b;
  const float *base;  // optional start of C
  float *c;
  int64_t depth, width, bf16;
  // Optional: sums[j] += scale' B[:, j], taken while the panel is at hand.
  float *sums;
  const float *scale;
} product;

typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));
typedef int32_t quad_order __attribute__((vector_size(16)));
#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (quad_order){__VA_ARGS__})
#endif

INLINE void transpose_4x4(float *to, const float *from, int64_t stride) {
  quad a = *(const quad *)from, b = *(const quad *)(from + stride);
  quad c = *(const quad *)(from + 2 * stride), d = *(const quad *)(from + 3 * stride);
  quad ab_low = SHUFFLE(a, b, 0, 4, 1, 5), ab_high = SHUFFLE(a, b, 2, 6, 3, 7);
  quad cd_low = SHUFFLE(c, d, 0, 4, 1, 5), cd_high = SHUFFLE(c, d, 2, 6, 3, 7);
  *(quad *)to = SHUFFLE(ab_low, cd_low, 0, 1, 4, 5);
  *(quad *)(to + TILE_WIDTH) = SHUFFLE(ab_low, cd_low, 2, 3, 6, 7);
  *(quad *)(to + 2 * TILE_WIDTH) = SHUFFLE(ab_high, cd_high, 0, 1, 4, 5);
  *(quad *)(to + 3 * TILE_WIDTH) = SHUFFLE(ab_high, cd_high, 2, 3, 6, 7);
}

// Copies depth x columns of b, padded with zeros to TILE_WIDTH columns.
static void pack_panel(float *panel, strided b, int64_t depth, int64_t columns) {
  int64_t k = 0;
  if (columns < TILE_WIDTH) {
    memset(panel, 0, depth * TILE_WIDTH * sizeof(float));
  } else if (b.column_stride == 1) {
    for (; k < depth; k++) {
      store(panel + k * TILE_WIDTH, load(b.data + k * b.row_stride, LANES), LANES);
      store(panel + k * TILE_WIDTH + LANES, load(b.data + k * b.row_stride + LANES, LANES), LANES);
    }
  } else {
    k = depth & ~3;
    for (int j = 0; j < TILE_WIDTH; j += 4) {
      for (int64_t i = 0; i < k; i += 4) {
        transpose_4x4(panel + i * TILE_WIDTH + j, b.data + j * b.column_stride + i, b.column_stride);
      }
    }
  }
  for (; k < depth; k++) {
    for (int j = 0; j < columns; j++)
      panel[k * TILE_WIDTH + j] = b.data[k * b.row_stride + j * b.column_stride];
  }
}

typedef uint32_t __attribute__((may_alias)) float_bits;

// to = from + a panel, for one tile. Rows past `rows` repeat the last and are not stored.
INLINE void multiply_tile(float *to, const float *from, int64_t stride, strided a, const float *panel,
                          int64_t depth, int rows, int columns, int pairs) {
  vec left[TILE_ROWS], right[TILE_ROWS];
  int64_t row_start[TILE_ROWS];
#pragma GCC unroll 8
  for (int i = 0; i < TILE_ROWS; i++) {
    int64_t row = least(i, rows - 1);
    row_start[i] = row * a.row_stride;
    left[i] = load_optional(from, row * stride, columns);
    right[i] = load_optional(from, row * stride + LANES, columns - LANES);
  }
#pragma GCC unroll 4
  for (int64_t k = 0; k < depth; k++, a.data += a.column_stride, panel += TILE_WIDTH) {
    vec b_left = load(panel, LANES), b_right = load(panel + LANES, LANES);
#pragma GCC unroll 8
    for (int i = 0; i < TILE_ROWS; i++) {
      vec x =
          pairs ? (vec)((uvec){0} + ((const float_bits *)a.data)[row_start[i]]) : splat(a.data[row_start[i]]);
      left[i] = pairs ? dot_pairs(x, b_left, left[i]) : multiply_add(x, b_left, left[i]);
      right[i] = pairs ? dot_pairs(x, b_right, right[i]) : multiply_add(x, b_right, right[i]);
    }
  }
#pragma GCC unroll 8
  for (int i = 0; i < TILE_ROWS; i++) {
    if (i >= rows) break;
    store(to + i * stride, left[i], columns);
    store(to + i * stride + LANES, right[i], columns - LANES);
  }
}

// One panel's columns of C, tile by tile.
INLINE void multiply_strip(float *to, const float *from, int64_t stride, strided a, const float *panel,
                           int64_t depth, int64_t rows, int columns, int pairs) {
  for (; rows > 0; rows -= TILE_ROWS) {
    if (rows >= TILE_ROWS && columns == TILE_WIDTH) {
      multiply_tile(to, from, stride, a, panel, depth, TILE_ROWS, TILE_WIDTH, pairs);
    } else {
      multiply_tile(to, from, stride, a, panel, depth, least(rows, TILE_ROWS), columns, pairs);
    }
    to += TILE_ROWS * stride;
    from = from ? from + TILE_ROWS * stride : NULL;
    a.data += TILE_ROWS * a.row_stride;
  }
}

// Kept out of line, so that the loop over depth has every register to itself.
__attribute__((noinline)) static void multiply_floats(float *to, const float *from, int64_t stride, strided a,
                                                      const float *panel, int64_t depth, int64_t rows,
                                                      int columns) {
  multiply_strip(to, from, stride, a, panel, depth, rows, columns, 0);
}

__attribute__((noinline)) static void multiply_pairs(float *to, const float *from, int64_t stride, strided a,
                                                     const float *panel, int64_t depth, int64_t rows,
                                                     int columns) {
  multiply_strip(to, from, stride, a, panel, depth, rows, columns, 1);
}

// In bfloat16, depth k shares a lane with depth k + LANES, in runs of 2 * LANES padded with
// zeros. Then pairs are made from whole vectors, whichever way a matrix lies.
static int64_t pair_count(int64_t depth) { return divide_up(depth, 2 * LANES) * LANES; }
static int64_t low_depth(int64_t pair) { return pair / LANES * 2 * LANES + pair % LANES; }

// Pairs the rows of a [depth, width] matrix. `to` may be `from`.
static void pair_rows(float *to, const float *from, int64_t stride, int64_t depth, int64_t width) {
  for (int64_t pair = 0; pair < pair_count(depth); pair++) {
    const int64_t low = low_depth(pair), high = low + LANES;
    EACH_VECTOR(c, n, 0, width, {
      const vec lows = load(from + low * stride + c, low < depth ? n : 0);
      store(to + pair * width + c, make_pairs(lows, load(from + high * stride + c, high < depth ? n : 0)), n);
    });
  }
}

static strided pair_operand(float *to, strided a, int64_t rows, int64_t depth) {
  if (a.column_stride != 1) {
    pair_rows(to, a.data, a.column_stride, depth, rows);
    return (strided){to, 1, rows};
  }
  const int64_t pairs = pair_count(depth);
  for (int64_t row = 0; row < rows; row++) {
    for (int64_t k = 0; k < depth; k += 2 * LANES) {
      const float *from = a.data + row * a.row_stride + k;
      store(to + row * pairs + k / 2,
            make_pairs(load(from, depth - k), load(from + LANES, depth - k - LANES)), LANES);
    }
  }
  return (strided){to, pairs, 1};
}

static void add_panel_sums(float *sums, const float *scale, const float *panel, int64_t depth, int columns) {
  vec left = load(sums, columns), right = load(sums + LANES, columns - LANES);
  for (int64_t k = 0; k < depth; k++) {
    vec factor = splat(scale ? scale[k] : 1);
    left = multiply_add(factor, load(panel + k * TILE_WIDTH, LANES), left);
    right = multiply_add(factor, load(panel + k * TILE_WIDTH + LANES, LANES), right);
  }
  store(sums, left, columns);
  store(sums + LANES, right, columns - LANES);
}

// At most MOST_ROWS rows. It runs once even at depth 0, which writes the base or zeros.
static void multiply_block(product m, range rows, range columns) {
  float panel[PANEL_DEPTH * TILE_WIDTH] __attribute__((aligned(64)));
  float paired[MOST_ROWS * PANEL_DEPTH / 2] __attribute__((aligned(64)));
  const int64_t height = rows.last - rows.first;
  for (int64_t k = 0; k == 0 || k < m.depth; k += PANEL_DEPTH) {
    const int64_t depth = least(PANEL_DEPTH, m.depth - k);
    const float *start = k == 0 ? m.base : m.c;
    strided a = m.a;
    a.data += rows.first * a.row_stride + k * a.column_stride;
    if (m.bf16) a = pair_operand(paired, a, height, depth);
    for (int64_t j = columns.first; j < columns.last; j += TILE_WIDTH) {
      const int width = least(TILE_WIDTH, columns.last - j);
      strided b = m.b;
      b.data += k * b.row_stride + j * b.column_stride;
      pack_panel(panel, b, depth, width);
      if (m.sums) add_panel_sums(m.sums + j, m.scale ? m.scale + k : NULL, panel, depth, width);
      const int64_t at = rows.first * m.width + j;
      const float *from = start ? start + at : NULL;
      if (m.bf16) {
        pair_rows(panel, panel, TILE_WIDTH, depth, TILE_WIDTH);
        multiply_pairs(m.c + at, from, m.width, a, panel, pair_count(depth), height, width);
      } else {
        multiply_floats(m.c + at, from, m.width, a, panel, depth, height, width);
      }
    }
  }
}
