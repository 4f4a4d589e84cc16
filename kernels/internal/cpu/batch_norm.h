// Batch norm. Each range of rows leaves two rows of partial sums in the scratch, and one
// thread adds them up in order.

static int64_t rows_per_partial(int64_t rows, int64_t width) {
  return most(rows_per_task(width), divide_up(rows, SCRATCH_ROWS / 2));
}

static double total_of(const float *scratch, int64_t partials, int64_t width, int64_t at) {
  double total = 0;
  for (int64_t i = 0; i < partials; i++) total += scratch[2 * i * width + at];
  return total;
}

// Sums are taken about the first row, so that a large mean does not swamp the variance.
static void moments_range(const void *args, range r) {
  const batch_norm_args a = *(const batch_norm_args *)args;
  float *sums = a.scratch + 2 * r.number * a.width;
  EACH_VECTOR(c, n, 0, a.width, {
    vec origin = load(a.x + c, n), sum = {0}, squares = {0};
    for (int64_t row = r.first; row < r.last; row++) {
      vec d = load(a.x + row * a.width + c, n) - origin;
      sum += d;
      squares += d * d;
    }
    store(sums + c, sum, n);
    store(sums + a.width + c, squares, n);
  });
}

static void normalise_range(const void *args, range r) {
  const batch_norm_args a = *(const batch_norm_args *)args;
  for (int64_t row = r.first; row < r.last; row++) {
    EACH_VECTOR(c, n, 0, a.width, {
      vec unit = (load(a.x + row * a.width + c, n) - load(a.saved + c, n)) * load(a.saved + a.width + c, n);
      store(a.out + row * a.width + c, unit * load(a.gain + c, n) + load(a.shift + c, n), n);
    });
  }
}

static void batch_norm(pool *p, const batch_norm_args *a) {
  const int64_t step = rows_per_partial(a->rows, a->width);
  const int64_t partials = a->training ? each_range(p, a->rows, step, moments_range, a) : 0;
  for (int64_t c = 0; c < a->width; c++) {
    double mean = a->running_mean[c], variance = a->running_variance[c];
    if (partials > 0) {
      double offset = total_of(a->scratch, partials, a->width, c) / a->rows;
      mean = a->x[c] + offset;
      variance = total_of(a->scratch, partials, a->width, a->width + c) / a->rows - offset * offset;
      if (variance < 0) variance = 0;
      double unbiased = variance * a->rows / most(a->rows - 1, 1);
      a->running_mean[c] += a->momentum * (mean - a->running_mean[c]);
      a->running_variance[c] += a->momentum * (unbiased - a->running_variance[c]);
    }
    a->saved[c] = mean;
    a->saved[a->width + c] = 1 / sqrt(variance + a->epsilon);
  }
  each_range(p, a->rows, step, normalise_range, a);
}

static void gradient_sums_range(const void *args, range r) {
  const batch_norm_grad_args a = *(const batch_norm_grad_args *)args;
  float *sums = a.scratch + 2 * r.number * a.width;
  EACH_VECTOR(c, n, 0, a.width, {
    vec mean = load(a.saved + c, n), dshift = {0}, dgain = {0};
    for (int64_t row = r.first; row < r.last; row++) {
      vec dy = load(a.dy + row * a.width + c, n);
      dshift += dy;
      dgain += dy * (load(a.x + row * a.width + c, n) - mean);
    }
    store(sums + c, dshift, n);
    store(sums + a.width + c, dgain * load(a.saved + a.width + c, n), n);
  });
}

static void input_gradient_range(const void *args, range r) {
  const batch_norm_grad_args a = *(const batch_norm_grad_args *)args;
  const float share = 1.0f / a.rows;
  for (int64_t row = r.first; row < r.last; row++) {
    EACH_VECTOR(c, n, 0, a.width, {
      vec scale = load(a.saved + a.width + c, n);
      vec unit = (load(a.x + row * a.width + c, n) - load(a.saved + c, n)) * scale;
      vec centred =
          load(a.dy + row * a.width + c, n) - share * (load(a.dshift + c, n) + unit * load(a.dgain + c, n));
      store(a.dx + row * a.width + c, centred * scale * load(a.gain + c, n), n);
    });
  }
}

static void batch_norm_grad(pool *p, const batch_norm_grad_args *a) {
  const int64_t step = rows_per_partial(a->rows, a->width);
  const int64_t partials = each_range(p, a->rows, step, gradient_sums_range, a);
  for (int64_t c = 0; c < a->width; c++) {
    a->dshift[c] = total_of(a->scratch, partials, a->width, c);
    a->dgain[c] = total_of(a->scratch, partials, a->width, a->width + c);
  }
  each_range(p, a->rows, step, input_gradient_range, a);
}
