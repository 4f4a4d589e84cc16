// Lays out the operands of a product for its register tile.

enum { TILE_WIDTH = 2 * LANES, LINE_FLOATS = 16 };

typedef struct {
  const float *data;
  int64_t row_stride, column_stride;
} strided;

// Each round interleaves the first half of the rows with the second.
INLINE void transpose_square(vec rows[LANES]) {
  const ivec low = (lane_numbers() >> 1) + (lane_numbers() & 1) * LANES, high = low + LANES / 2;
#pragma GCC unroll 4
  for (int round = 1; round < LANES; round *= 2) {
    vec mixed[LANES];
#pragma GCC unroll 8
    for (int i = 0; i < LANES / 2; i++) {
      mixed[2 * i] = pick_lanes(rows[i], rows[i + LANES / 2], low);
      mixed[2 * i + 1] = pick_lanes(rows[i], rows[i + LANES / 2], high);
    }
#pragma GCC unroll 16
    for (int i = 0; i < LANES; i++) rows[i] = mixed[i];
  }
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

// The same panels, from a matrix that is stored as [width, depth]. Their depth is padded too.
static void pack_transposed(float *to, const float *from, int64_t stride, int64_t depth, int64_t width) {
  const int64_t apart = packed_stride(depth, TILE_WIDTH);
  for (int64_t j = 0; j < divide_up(width, TILE_WIDTH) * TILE_WIDTH; j += LANES) {
    float *square = to + j / TILE_WIDTH * apart + j % TILE_WIDTH;
    for (int64_t k = 0; k < depth; k += LANES, square += LANES * TILE_WIDTH) {
      vec rows[LANES];
      if (j + LANES <= width && k + LANES <= depth) {
#pragma GCC unroll 16
        for (int i = 0; i < LANES; i++) rows[i] = load(from + (j + i) * stride + k, LANES);
      } else {
#pragma GCC unroll 16
        for (int i = 0; i < LANES; i++)
          rows[i] = j + i < width ? load(from + (j + i) * stride + k, depth - k) : splat(0);
      }
      transpose_square(rows);
#pragma GCC unroll 16
      for (int i = 0; i < LANES; i++) store(square + i * TILE_WIDTH, rows[i], LANES);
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
