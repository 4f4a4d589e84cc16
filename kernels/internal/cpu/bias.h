// A bias that is added apart from a dense product, and its gradient.

static void add_bias_range(const void *args, range r) {
  const add_bias_args a = *(const add_bias_args *)args;
  for (int64_t at = r.first * a.width; at < r.last * a.width; at += a.width) {
    EACH_VECTOR(c, n, 0, a.width, {
      store(a.out + at + c, activate(load(a.x + at + c, n) + load(a.bias + c, n), a.activation), n);
    });
  }
}

static void add_bias(pool *p, const add_bias_args *a) {
  each_range(p, a->rows, rows_per_task(a->width), add_bias_range, a);
}

static void sum_rows(float *out, const float *x, range r, int64_t width) {
  EACH_VECTOR(c, n, 0, width, {
    vec sum = {0};
    for (int64_t row = r.first; row < r.last; row++) sum += load(x + row * width + c, n);
    store(out + c, sum, n);
  });
}

static void column_sums_range(const void *args, range r) {
  const column_sums_args a = *(const column_sums_args *)args;
  sum_rows(a.scratch + r.number * a.width, a.x, r, a.width);
}

static void column_sums(pool *p, const column_sums_args *a) {
  const int64_t step = most(rows_per_task(a->width), divide_up(a->rows, SCRATCH_ROWS));
  const int64_t partials = each_range(p, a->rows, step, column_sums_range, a);
  sum_rows(a->out, a->scratch, (range){0, 0, partials}, a->width);
}
