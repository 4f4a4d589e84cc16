// Lays out the operands of a product for its register tile.

enum { TILE_WIDTH = 2 * LANES, LINE_FLOATS = 16 };

typedef struct {
  const float *data;
  int64_t row_stride, column_stride;
} strided;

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

// The distance between packed panels or tiles. The extra line keeps them in different cache sets.
static int64_t packed_stride(int64_t depth, int64_t width) {
  return divide_up(depth, 2 * LANES) * 2 * LANES * width + LINE_FLOATS;
}

// Cuts a row-major [depth, width] matrix into strips of `strip` columns, the last padded with
// zeros. It reads row by row, so memory is met in order. A whole vector is stored each time;
// what spills past a narrower strip is overwritten by the next row, or lands in the spare line.
INLINE void pack_strips(float *to, const float *from, int64_t stride, int64_t depth, int64_t width,
                        int strip) {
  const int64_t apart = packed_stride(depth, strip), vectors = divide_up(strip, LANES);
  for (int64_t k = 0; k < depth; k++, from += stride) {
    float *next = to + k * strip;
    int64_t j = 0;
    for (; j + vectors * LANES <= width; j += strip, next += apart) {
      for (int v = 0; v < vectors; v++) store(next + v * LANES, load(from + j + v * LANES, LANES), LANES);
    }
    for (; j < width; j += strip, next += apart) {
      for (int v = 0; v < vectors; v++)
        store(next + v * LANES, load(from + j + v * LANES, width - j - v * LANES), LANES);
    }
  }
}

// The same panels, from a matrix that is stored as [width, depth].
static void pack_transposed(float *to, const float *from, int64_t stride, int64_t depth, int64_t width) {
  for (; width > 0;
       width -= TILE_WIDTH, from += TILE_WIDTH * stride, to += packed_stride(depth, TILE_WIDTH)) {
    const int64_t blocked = width < TILE_WIDTH ? 0 : depth & ~3;
    for (int j = 0; j < TILE_WIDTH; j += 4) {
      for (int64_t k = 0; k < blocked; k += 4)
        transpose_4x4(to + k * TILE_WIDTH + j, from + j * stride + k, stride);
    }
    for (int64_t k = blocked; k < depth; k++) {
      for (int j = 0; j < TILE_WIDTH; j++) to[k * TILE_WIDTH + j] = j < width ? from[j * stride + k] : 0;
    }
  }
}

// In bfloat16, depth k shares a lane with depth k + LANES, in runs of 2 * LANES padded with
// zeros. Then pairs are made from whole vectors, whichever way a matrix lies.
static int64_t pair_count(int64_t depth) { return divide_up(depth, 2 * LANES) * LANES; }

// Pairs the rows of a packed strip, in place. Its rows lie end to end, so any width fills whole vectors.
INLINE void pair_strip(float *strip, int64_t depth, int width) {
  const int64_t run = LANES * width, floats = depth * width;
  for (int64_t first = 0; first < floats; first += 2 * run) {
    for (int64_t i = 0, low = first; i < run; i += LANES, low += LANES) {
      const vec lows = load(strip + low, floats - low), highs = load(strip + low + run, floats - low - run);
      store(strip + first / 2 + i, make_pairs(lows, highs), LANES);
    }
  }
}

// Pairs along the rows of a row-major matrix.
static strided pair_along_rows(float *to, strided a, int64_t rows, int64_t depth) {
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
