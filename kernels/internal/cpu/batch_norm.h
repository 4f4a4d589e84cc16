// Batch norm, with dropout after it. Each range of rows leaves two rows of partial sums in
// the scratch, and one thread adds them up in order.
#include "../call/moments.h"

static int64_t rows_per_partial(int64_t rows, int64_t width) {
  return most(2 * rows_per_task(width), divide_up(rows, SCRATCH_ROWS / 2));
}

static float *cleared_partial(float *scratch, range r, int64_t width) {
  return memset(scratch + 2 * r.number * width, 0, 2 * width * sizeof(float));
}

INLINE void add_to(float *sums, vec v, int n) { store(sums, load(sums, n) + v, n); }

// Adds every partial sum to the first.
static void total_partials(float *scratch, int64_t partials, int64_t width) {
  EACH_VECTOR(c, n, 0, 2 * width, {
    vec total = {0};
    for (int64_t i = 0; i < partials; i++) total += load(scratch + 2 * i * width + c, n);
    store(scratch + c, total, n);
  });
}

static void clear_padding(float *out, int64_t live, int64_t rows, int64_t width) {
  memset(out + live * width, 0, (rows - live) * width * sizeof(float));
}

static void moments_range(const void *args, range r) {
  const batch_norm_args a = *(const batch_norm_args *)args;
  float *sums = cleared_partial(a.scratch, r, a.width);
  for (int64_t row = r.first; row < r.last; row++) {
    EACH_VECTOR(c, n, 0, a.width, {
      vec d = load(a.x + row * a.width + c, n) - load(a.x + c, n);
      add_to(sums + c, d, n);
      add_to(sums + a.width + c, d * d, n);
    });
  }
}

static void normalise_range(const void *args, range r) {
  const batch_norm_args a = *(const batch_norm_args *)args;
  for (int64_t row = r.first; row < r.last; row++) {
    const row_dropout dropout = dropout_of(a.keys, row, a.salt, a.rate);
    EACH_VECTOR(c, n, 0, a.width, {
      vec unit = (load(a.x + row * a.width + c, n) - load(a.saved + c, n)) * load(a.saved + a.width + c, n);
      store(a.out + row * a.width + c, drop(unit * load(a.gain + c, n) + load(a.shift + c, n), dropout, c),
            n);
    });
  }
}

static void batch_norm(pool *p, const batch_norm_args *a) {
  const int64_t live = *a->live, step = rows_per_partial(live, a->width);
  const int measured = a->training && !a->all;
  if (measured) total_partials(a->scratch, each_range(p, live, step, moments_range, a), a->width);
  for (int64_t c = 0; c < a->width; c++) {
    use_moments(a, c,
                measured ? moments_of(a, live > 0 ? a->x[c] : 0, a->scratch[c], a->scratch[a->width + c])
                         : pooled_moments(a, c));
  }
  if (a->own) return;
  each_range(p, live, step, normalise_range, a);
  clear_padding(a->out, live, a->rows, a->width);
}

static void gradient_sums_range(const void *args, range r) {
  const batch_norm_grad_args a = *(const batch_norm_grad_args *)args;
  float *sums = cleared_partial(a.scratch, r, a.width);
  for (int64_t row = r.first; row < r.last; row++) {
    const row_dropout dropout = dropout_of(a.keys, row, a.salt, a.rate);
    EACH_VECTOR(c, n, 0, a.width, {
      vec dy = drop(load(a.dy + row * a.width + c, n), dropout, c);
      add_to(sums + c, dy, n);
      add_to(sums + a.width + c, dy * (load(a.x + row * a.width + c, n) - load(a.saved + c, n)), n);
    });
  }
}

static void input_gradient_range(const void *args, range r) {
  const batch_norm_grad_args a = *(const batch_norm_grad_args *)args;
  const float share = 1.0f / (a.all ? a.all[2 * a.width] : *a.live);
  const float *dshift = a.all ? a.all : a.dshift, *dgain = a.all ? a.all + a.width : a.dgain;
  for (int64_t row = r.first; row < r.last; row++) {
    const row_dropout dropout = dropout_of(a.keys, row, a.salt, a.rate);
    EACH_VECTOR(c, n, 0, a.width, {
      vec x = load(a.x + row * a.width + c, n), scale = load(a.saved + a.width + c, n);
      vec unit = (x - load(a.saved + c, n)) * scale, dy = drop(load(a.dy + row * a.width + c, n), dropout, c);
      vec centred = dy - share * (load(dshift + c, n) + unit * load(dgain + c, n));
      store(a.dx + row * a.width + c, centred * scale * load(a.gain + c, n) * slope(x, a.activation), n);
    });
  }
}

static void batch_norm_grad(pool *p, const batch_norm_grad_args *a) {
  const int64_t live = *a->live, step = rows_per_partial(live, a->width);
  if (!a->all) {
    total_partials(a->scratch, each_range(p, live, step, gradient_sums_range, a), a->width);
    for (int64_t c = 0; c < a->width; c++) use_gradient_sums(a, c, a->scratch[c], a->scratch[a->width + c]);
  }
  if (a->own) return;
  each_range(p, live, step, input_gradient_range, a);
  clear_padding(a->dx, live, a->rows, a->width);
}
