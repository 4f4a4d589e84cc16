// The gates of a GRU cell. The backward pass computes them again: they are few.

typedef struct {
  vec reset, update, remembered, candidate;
} gru_gates;

INLINE gru_gates gates_at(const float *from_input, const float *from_state, int64_t width, int n) {
  gru_gates g;
  g.reset = sigmoid(load(from_input, n) + load(from_state, n));
  g.update = sigmoid(load(from_input + width, n) + load(from_state + width, n));
  g.remembered = load(from_state + 2 * width, n);
  g.candidate = hyperbolic_tangent(load(from_input + 2 * width, n) + g.reset * g.remembered);
  return g;
}

static void gru_range(const void *args, range r) {
  const gru_args a = *(const gru_args *)args;
  for (int64_t row = r.first; row < r.last; row++) {
    const float mask = a.mask ? a.mask[row] : 1;
    EACH_VECTOR(c, n, 0, a.width, {
      const int64_t wide = 3 * row * a.width + c, at = row * a.width + c;
      gru_gates g = gates_at(a.from_input + wide, a.from_state + wide, a.width, n);
      vec state = load(a.state + at, n);
      store(a.out + at, state + mask * (1.0f - g.update) * (g.candidate - state), n);
    });
  }
}

static void gru(pool *p, const gru_args *a) {
  each_range(p, a->rows, rows_per_task(3 * a->width), gru_range, a);
}

static void gru_grad_range(const void *args, range r) {
  const gru_grad_args a = *(const gru_grad_args *)args;
  for (int64_t row = r.first; row < r.last; row++) {
    const float mask = a.mask ? a.mask[row] : 1;
    EACH_VECTOR(c, n, 0, a.width, {
      const int64_t wide = 3 * row * a.width + c, at = row * a.width + c;
      gru_gates g = gates_at(a.from_input + wide, a.from_state + wide, a.width, n);
      vec dy = load(a.dy + at, n), taken = dy * mask * (1.0f - g.update);
      vec dcandidate = taken * (1.0f - g.candidate * g.candidate);
      vec dupdate = taken * g.update * (load(a.state + at, n) - g.candidate);
      vec dreset = dcandidate * g.remembered * g.reset * (1.0f - g.reset);
      store(a.dstate + at, dy - taken, n);
      store(a.dfrom_input + wide, dreset, n);
      store(a.dfrom_state + wide, dreset, n);
      store(a.dfrom_input + wide + a.width, dupdate, n);
      store(a.dfrom_state + wide + a.width, dupdate, n);
      store(a.dfrom_input + wide + 2 * a.width, dcandidate, n);
      store(a.dfrom_state + wide + 2 * a.width, dcandidate * g.reset, n);
    });
  }
}

static void gru_grad(pool *p, const gru_grad_args *a) {
  each_range(p, a->rows, rows_per_task(3 * a->width), gru_grad_range, a);
}
