// Dropout, whose mask depends on a row's key, the column and a salt alone.

typedef struct {
  uvec key;
  uint32_t threshold;
  float scale;  // 0 without dropout
} row_dropout;

INLINE uvec mix(uvec x) {
  x = (x ^ (x >> 16)) * MIX_FIRST;
  x = (x ^ (x >> 15)) * MIX_SECOND;
  return x ^ (x >> 16);
}

INLINE row_dropout dropout_of(const uint32_t *keys, int64_t row, uint32_t salt, double rate) {
  if (!keys) return (row_dropout){.scale = 0};
  return (row_dropout){mix((uvec){0} + (keys[row] ^ salt)), rate * 0x1p32, 1 / (1 - rate)};
}

// The mask is hashed again wherever it is needed, not stored.
INLINE vec drop(vec x, row_dropout d, uint32_t column) {
  if (d.scale == 0) return x;
  const uvec hash = mix(d.key + (uvec)lane_numbers() * MIX_COLUMN + column * MIX_COLUMN);
  return choose(hash >= d.threshold, x * d.scale, splat(0));
}

static void dropout_range(const void *args, range r) {
  const dropout_args a = *(const dropout_args *)args;
  for (int64_t row = r.first, at = row * a.width; row < r.last; row++, at += a.width) {
    const row_dropout mask = dropout_of(a.keys, row, a.salt, a.rate);
    EACH_VECTOR(c, n, 0, a.width, {
      store(a.out + at + c, load_optional(a.base, at + c, n) + drop(load(a.x + at + c, n), mask, c), n);
    });
  }
}

// With one column, such as a weight for each edge, a vector spans several rows.
static void dropout_column_range(const void *args, range r) {
  const dropout_args a = *(const dropout_args *)args;
  const row_dropout mask = dropout_of(a.keys, r.first, a.salt, a.rate);
  EACH_VECTOR(row, n, r.first, r.last, {
    const uvec hash = mix(mix((uvec)load(a.keys + row, n) ^ (uint32_t)a.salt));
    const vec kept = choose(hash >= mask.threshold, load(a.x + row, n) * mask.scale, splat(0));
    store(a.out + row, load_optional(a.base, row, n) + kept, n);
  });
}

static void dropout(pool *p, const dropout_args *a) {
  each_range(p, a->rows, rows_per_task(a->width), a->width == 1 ? dropout_column_range : dropout_range, a);
}
