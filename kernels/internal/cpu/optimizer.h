// The gradient's norm, Adam or AdamW with clipping, and the weighted sums of Muon and of weight averaging.

static void squares_range(const void *args, range r) {
  const norm_args a = *(const norm_args *)args;
  vec sum = {0};
  EACH_VECTOR(i, n, r.first, r.last, { sum += load(a.x + i, n) * load(a.x + i, n); });
  a.scratch[r.number] = lane_sum(sum);
}

static void norm(pool *p, const norm_args *a) {
  const int64_t step = TASK_FLOATS * most(1, divide_up(a->count, TASK_FLOATS * SCRATCH_ROWS));
  const int64_t partials = each_range(p, a->count, step, squares_range, a);
  double total = 0;
  for (int64_t i = 0; i < partials; i++) total += a->scratch[i];
  *a->out = sqrt(total);
}

INLINE void adam_update(adam_args a, adam_settings s, int64_t first, int64_t last) {
  const float clipping = s.clip > 0 ? fminf(1, s.clip / (*a.norm + 1e-6f)) : 1;
  EACH_VECTOR(i, n, first, last, {
    vec weight = load(a.weights + i, n);
    vec gradient = clipping * load(a.gradient + i, n) + s.coupled_decay * weight;
    vec mean = s.beta1 * load(a.mean + i, n) + (1 - s.beta1) * gradient;
    vec square = s.beta2 * load(a.square + i, n) + (1 - s.beta2) * gradient * gradient;
    vec direction = s.correction1 * mean / (square_root(s.correction2 * square) + s.epsilon);
    store(a.weights + i, weight - s.rate * (direction + s.decoupled_decay * weight), n);
    store(a.mean + i, mean, n);
    store(a.square + i, square, n);
  });
}

static void adam_range(const void *args, range r) {
  const adam_args a = *(const adam_args *)args;
  adam_settings s = *a.settings;
  adam_update(a, s, r.first, least(r.last, a.decayed));
  s.coupled_decay = s.decoupled_decay = 0;
  adam_update(a, s, most(r.first, a.decayed), r.last);
}

static void adam(pool *p, const adam_args *a) {
  if (isfinite(*a->norm)) each_range(p, a->count, 4 * TASK_FLOATS, adam_range, a);
}

static void blend_range(const void *args, range r) {
  const blend_args a = *(const blend_args *)args;
  const blend_settings s = *a.settings;
  const float x_factor = s.clip > 0 && *a.norm > s.clip ? s.x_factor * s.clip / *a.norm : s.x_factor;
  EACH_VECTOR(i, n, r.first, r.last,
              { store(a.out + i, x_factor * load(a.x + i, n) + s.y_factor * load_optional(a.y, i, n), n); });
}

static void blend(pool *p, const blend_args *a) { each_range(p, a->count, 4 * TASK_FLOATS, blend_range, a); }
