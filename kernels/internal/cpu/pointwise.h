// Kernels that map each element by itself.

static void combine_range(const void *args, range r) {
  const combine_args a = *(const combine_args *)args;
  const float factor = a.factor;
  EACH_VECTOR(i, n, r.first, r.last, {
    store(a.out + i, activate(factor * (load(a.x + i, n) + load_optional(a.y, i, n)), a.activation), n);
  });
}

static void combine(pool *p, const combine_args *a) {
  each_range(p, a->rows * a->width, TASK_FLOATS, combine_range, a);
}

static void round_bf16_range(const void *args, range r) {
  float *x = ((const round_bf16_args *)args)->x;
  EACH_VECTOR(i, n, r.first, r.last, { store(x + i, nearest_bf16(load(x + i, n)), n); });
}

static void round_bf16(pool *p, const round_bf16_args *a) {
  each_range(p, a->rows * a->width, TASK_FLOATS, round_bf16_range, a);
}

static void activation_grad_range(const void *args, range r) {
  const activation_grad_args a = *(const activation_grad_args *)args;
  EACH_VECTOR(i, n, r.first, r.last,
              { store(a.dx + i, load(a.dy + i, n) * slope(load(a.y + i, n), a.activation), n); });
}

static void activation_grad(pool *p, const activation_grad_args *a) {
  each_range(p, a->rows * a->width, TASK_FLOATS, activation_grad_range, a);
}

static void multiply_range(const void *args, range r) {
  const multiply_args a = *(const multiply_args *)args;
  EACH_VECTOR(i, n, r.first, r.last, {
    store(a.out + i, multiply_add(load(a.x + i, n), load(a.y + i, n), load_optional(a.base, i, n)), n);
  });
}

static void multiply(pool *p, const multiply_args *a) {
  each_range(p, a->rows * a->width, TASK_FLOATS, multiply_range, a);
}
