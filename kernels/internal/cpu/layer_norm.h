// Layer norm. Every row stands alone, so there are no sums across tasks.

static void layer_norm_range(const void *args, range r) {
  const layer_norm_args a = *(const layer_norm_args *)args;
  for (int64_t row = r.first; row < r.last; row++) {
    const float *x = a.x + row * a.width;
    vec sum = {0}, squares = {0};
    EACH_VECTOR(c, n, 0, a.width, { sum += load(x + c, n); });
    const float mean = lane_sum(sum) / a.width;
    EACH_VECTOR(c, n, 0, a.width, {
      const vec d = choose(lane_numbers() < n, load(x + c, n) - mean, splat(0));
      squares += d * d;
    });
    const float scale = a.scale[row] = 1 / sqrtf(lane_sum(squares) / a.width + (float)a.epsilon);
    EACH_VECTOR(c, n, 0, a.width, { store(a.out + row * a.width + c, (load(x + c, n) - mean) * scale, n); });
  }
}

static void layer_norm(pool *p, const layer_norm_args *a) {
  each_range(p, a->rows, rows_per_task(a->width), layer_norm_range, a);
}

static void layer_norm_grad_range(const void *args, range r) {
  const layer_norm_grad_args a = *(const layer_norm_grad_args *)args;
  for (int64_t row = r.first, at = row * a.width; row < r.last; row++, at += a.width) {
    vec sum = {0}, products = {0};
    EACH_VECTOR(i, n, at, at + a.width, {
      sum += load(a.dy + i, n);
      products += load(a.dy + i, n) * load(a.y + i, n);
    });
    const float mean = lane_sum(sum) / a.width, along = lane_sum(products) / a.width;
    EACH_VECTOR(i, n, at, at + a.width, {
      const vec centred = load(a.dy + i, n) - mean - along * load(a.y + i, n);
      store(a.dx + i, load_optional(a.base, i, n) + centred * a.scale[row], n);
    });
  }
}

static void layer_norm_grad(pool *p, const layer_norm_grad_args *a) {
  each_range(p, a->rows, rows_per_task(a->width), layer_norm_grad_range, a);
}
