// Sums and maxima over runs of rows: message passing, embedding and pooling.

// Four vectors at a time, so that an index is read once for several sums.
enum { STRIP = 4 };

static void segment_sum_range(const void *args, range r) {
  const segment_sum_args a = *(const segment_sum_args *)args;
  // A batch uses few rows of an embedding, and each later use adds its gradient in place.
  const int only_adds = a.out == a.base && a.activation == ACTIVATION_NONE;
  for (int64_t row = r.first; row < r.last; row++) {
    const int32_t first = a.offsets[row], last = a.offsets[row + 1];
    if (first == last && only_adds) continue;
    const int64_t at = row * a.width;
    int64_t column = 0;
    for (; column + STRIP * LANES <= a.width; column += STRIP * LANES) {
      vec sum[STRIP];
      for (int s = 0; s < STRIP; s++) sum[s] = load_optional(a.base, at + column + s * LANES, LANES);
      for (int32_t i = first; i < last; i++) {
        const float *x = a.x + a.columns[i] * a.width + column;
        for (int s = 0; s < STRIP; s++) sum[s] += load(x + s * LANES, LANES);
      }
      for (int s = 0; s < STRIP; s++)
        store(a.out + at + column + s * LANES, activate(sum[s], a.activation), LANES);
    }
    EACH_VECTOR(c, n, column, a.width, {
      vec sum = load_optional(a.base, at + c, n);
      for (int32_t i = first; i < last; i++) sum += load(a.x + a.columns[i] * a.width + c, n);
      store(a.out + at + c, activate(sum, a.activation), n);
    });
  }
}

static void segment_sum(pool *p, const segment_sum_args *a) {
  each_range(p, a->rows, rows_per_task(a->width), segment_sum_range, a);
}

static void segment_max_task(const void *args, int64_t segment) {
  const segment_max_args a = *(const segment_max_args *)args;
  const int32_t first = a.offsets[segment], last = a.offsets[segment + 1];
  float *out = a.out + segment * a.width;
  int32_t *winner = a.winner + segment * a.width;
  for (int64_t c = 0; c < a.width; c++) {
    out[c] = first < last ? a.x[first * a.width + c] : 0;
    winner[c] = first < last ? first : -1;
  }
  for (int32_t row = first + 1; row < last; row++) {
    EACH_VECTOR(c, n, 0, a.width, {
      vec x = load(a.x + row * a.width + c, n), best = load(out + c, n);
      ivec wins = x > best;
      store(out + c, choose(wins, x, best), n);
      store(winner + c, choose(wins, (vec)((ivec){0} + row), load(winner + c, n)), n);
    });
  }
}

static void segment_max(pool *p, const segment_max_args *a) { pool_run(p, a->segments, segment_max_task, a); }

static void fill_base_range(const void *args, range r) {
  const segment_max_grad_args a = *(const segment_max_grad_args *)args;
  EACH_VECTOR(i, n, r.first, r.last, { store(a.dx + i, load_optional(a.base, i, n), n); });
}

static void add_to_winners_task(const void *args, int64_t segment) {
  const segment_max_grad_args a = *(const segment_max_grad_args *)args;
  for (int64_t c = 0, at = segment * a.width; c < a.width; c++, at++) {
    if (a.winner[at] >= 0) a.dx[a.winner[at] * a.width + c] += a.dy[at];
  }
}

// Where dx reuses its base, only the winners are touched.
static void segment_max_grad(pool *p, const segment_max_grad_args *a) {
  if (a->dx != a->base) each_range(p, a->rows * a->width, TASK_FLOATS, fill_base_range, a);
  pool_run(p, a->segments, add_to_winners_task, a);
}
