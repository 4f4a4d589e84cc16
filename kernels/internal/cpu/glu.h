// The gated linear unit. The backward pass computes the gate again.

static void glu_range(const void *args, range r) {
  const glu_args a = *(const glu_args *)args;
  for (int64_t row = r.first; row < r.last; row++) {
    const float *value = a.x + 2 * row * a.width, *gate = value + a.width;
    EACH_VECTOR(c, n, 0, a.width,
                { store(a.out + row * a.width + c, load(value + c, n) * sigmoid(load(gate + c, n)), n); });
  }
}

static void glu(pool *p, const glu_args *a) {
  each_range(p, a->rows, rows_per_task(2 * a->width), glu_range, a);
}

static void glu_grad_range(const void *args, range r) {
  const glu_grad_args a = *(const glu_grad_args *)args;
  for (int64_t row = r.first; row < r.last; row++) {
    EACH_VECTOR(c, n, 0, a.width, {
      const int64_t at = 2 * row * a.width + c;
      const vec gate = sigmoid(load(a.x + at + a.width, n)),
                dvalue = load(a.dy + row * a.width + c, n) * gate;
      store(a.dx + at, dvalue, n);
      store(a.dx + at + a.width, dvalue * load(a.x + at, n) * (1.0f - gate), n);
    });
  }
}

static void glu_grad(pool *p, const glu_grad_args *a) {
  each_range(p, a->rows, rows_per_task(2 * a->width), glu_grad_range, a);
}
