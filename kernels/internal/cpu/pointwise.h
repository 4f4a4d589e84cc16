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

static void activation_grad_range(const void *args, range r) {
  const activation_grad_args a = *(const activation_grad_args *)args;
  EACH_VECTOR(i, n, r.first, r.last, {
    vec y = load(a.y + i, n);
    vec slope = a.activation == ACTIVATION_TANH ? 1.0f - y * y : choose(y > 0.0f, splat(1), y + 1.0f);
    store(a.dx + i, load(a.dy + i, n) * slope, n);
  });
}

static void activation_grad(pool *p, const activation_grad_args *a) {
  each_range(p, a->rows * a->width, TASK_FLOATS, activation_grad_range, a);
}

INLINE uvec mix(uvec x) {
  x = (x ^ (x >> 16)) * MIX_FIRST;
  x = (x ^ (x >> 15)) * MIX_SECOND;
  return x ^ (x >> 16);
}

static void dropout_range(const void *args, range r) {
  const dropout_args a = *(const dropout_args *)args;
  const uint32_t threshold = a.rate * 0x1p32;
  const float scale = 1 / (1 - a.rate);
  const uvec lanes = (uvec)lane_numbers();
  for (int64_t row = r.first; row < r.last; row++) {
    const uvec key = mix((uvec){0} + (a.keys[row] ^ (uint32_t)a.salt));
    EACH_VECTOR(c, n, 0, a.width, {
      ivec kept = mix(key + (lanes + (uint32_t)c) * MIX_COLUMN) >= threshold;
      store(a.out + row * a.width + c, choose(kept, load(a.x + row * a.width + c, n) * scale, splat(0)), n);
    });
  }
}

static void dropout(pool *p, const dropout_args *a) {
  each_range(p, a->rows, rows_per_task(a->width), dropout_range, a);
}
