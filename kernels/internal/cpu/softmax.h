// Softmax with cross-entropy, over dense scores, a ragged segment, or both at once.

static float largest(const float *x, range r, float best) {
  vec lanes = splat(best);
  EACH_VECTOR(i, n, r.first, r.last, {
    vec v = load(x + i, n);
    lanes = choose((lane_numbers() < n) & (v > lanes), v, lanes);
  });
  return lane_max(lanes);
}

static float sum_of_exponentials(const float *x, range r, float origin) {
  vec sum = {0};
  EACH_VECTOR(i, n, r.first, r.last,
              { sum += choose(lane_numbers() < n, exponential(load(x + i, n) - origin), splat(0)); });
  return lane_sum(sum);
}

static range dense_scores(int64_t classes, int64_t row) {
  return (range){row, row * classes, (row + 1) * classes};
}

static range ragged_scores(const int32_t *offsets, int64_t row) {
  return offsets ? (range){row, offsets[row], offsets[row + 1]} : (range){row, 0, 0};
}

static void softmax_loss_range(const void *args, range r) {
  const softmax_loss_args a = *(const softmax_loss_args *)args;
  for (int64_t row = r.first; row < r.last; row++) {
    const range dense = dense_scores(a.classes, row), ragged = ragged_scores(a.offsets, row);
    a.loss[row] = a.log_sum[row] = 0;
    if (a.classes == 0 && ragged.first == ragged.last) continue;
    float top = largest(a.ragged, ragged, largest(a.dense, dense, -INFINITY));
    float log_rest =
        logf(sum_of_exponentials(a.dense, dense, top) + sum_of_exponentials(a.ragged, ragged, top));
    a.log_sum[row] = top + log_rest;
    if (!a.target) a.loss[row] = a.log_sum[row];
    const int64_t target = a.target ? a.target[row] : -1;
    if (target < 0) continue;
    float score =
        target < a.classes ? a.dense[dense.first + target] : a.ragged[ragged.first + target - a.classes];
    a.loss[row] = top - score + log_rest;
  }
}

// A ragged segment is counted as about a graph's worth of nodes.
static int64_t softmax_rows_per_task(int64_t classes) { return rows_per_task(classes + 128); }

static void softmax_loss(pool *p, const softmax_loss_args *a) {
  each_range(p, a->rows, softmax_rows_per_task(a->classes), softmax_loss_range, a);
}

static void write_probabilities(float *to, const float *x, range r, float log_sum, float factor) {
  EACH_VECTOR(i, n, r.first, r.last, { store(to + i, factor * exponential(load(x + i, n) - log_sum), n); });
}

static void softmax_loss_grad_range(const void *args, range r) {
  const softmax_loss_grad_args a = *(const softmax_loss_grad_args *)args;
  for (int64_t row = r.first; row < r.last; row++) {
    const range dense = dense_scores(a.classes, row), ragged = ragged_scores(a.offsets, row);
    const int64_t target = a.target ? a.target[row] : -1;
    const float dloss = a.target && target < 0 ? 0 : a.dloss[row];
    write_probabilities(a.ddense, a.dense, dense, a.log_sum[row], dloss);
    write_probabilities(a.dragged, a.ragged, ragged, a.log_sum[row], dloss);
    if (target >= a.classes) {
      a.dragged[ragged.first + target - a.classes] -= dloss;
    } else if (target >= 0) {
      a.ddense[dense.first + target] -= dloss;
    }
  }
}

static void softmax_loss_grad(pool *p, const softmax_loss_grad_args *a) {
  each_range(p, a->rows, softmax_rows_per_task(a->classes), softmax_loss_grad_range, a);
  for (int64_t i = a->offsets ? a->offsets[a->rows] : 0; i < a->ragged_rows; i++) a->dragged[i] = 0;
}
