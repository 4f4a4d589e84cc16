// Products with a sparse matrix whose links have weights, and the softmax that gives attention's weights.

// Adds up two vectors of a row's columns, of which the first `n` and `m` lanes are live.
INLINE void weighted_pair(const weighted_sum_args *a, int64_t row, int64_t head, int64_t column, int n,
                          int m) {
  const int64_t at = row * a->width + column;
  vec first = load_optional(a->base, at, n), second = load_optional(a->base, at + LANES, m);
  for (int32_t i = a->offsets[row]; i < a->offsets[row + 1]; i++) {
    const vec weight = splat(a->weights[(a->order ? a->order[i] : i) * a->heads + head]);
    const float *x = a->x + a->columns[i] * a->width + column;
    first = multiply_add(weight, load(x, n), first);
    second = multiply_add(weight, load(x + LANES, m), second);
  }
  store(a->out + at, first, n);
  store(a->out + at + LANES, second, m);
}

static void weighted_sum_range(const void *args, range r) {
  const weighted_sum_args a = *(const weighted_sum_args *)args;
  const int64_t head_width = a.width / a.heads;
  for (int64_t row = r.first; row < r.last; row++) {
    for (int64_t head = 0; head < a.heads; head++) {
      int64_t column = head * head_width, left = head_width;
      for (; left >= 2 * LANES; column += 2 * LANES, left -= 2 * LANES)
        weighted_pair(&a, row, head, column, LANES, LANES);
      if (left > LANES) {
        weighted_pair(&a, row, head, column, LANES, left - LANES);
      } else if (left > 0) {
        weighted_pair(&a, row, head, column, left, 0);
      }
    }
  }
}

// The work in a row is counted as that of a few links.
enum { TYPICAL_LINKS = 4 };

static void weighted_sum(pool *p, const weighted_sum_args *a) {
  each_range(p, a->rows, rows_per_task(TYPICAL_LINKS * a->width), weighted_sum_range, a);
}

static void link_dots_range(const void *args, range r) {
  const link_dots_args a = *(const link_dots_args *)args;
  const int64_t head_width = a.width / a.heads;
  for (int64_t row = r.first; row < r.last; row++) {
    for (int32_t i = a.offsets[row]; i < a.offsets[row + 1]; i++) {
      const float *y = a.y + row * a.width, *x = a.x + a.columns[i] * a.width;
      for (int64_t head = 0; head < a.heads; head++) {
        vec sum = {0};
        EACH_VECTOR(c, n, head * head_width, (head + 1) * head_width,
                    { sum = multiply_add(load(y + c, n), load(x + c, n), sum); });
        a.out[i * a.heads + head] = lane_sum(sum);
      }
    }
  }
}

static void link_dots(pool *p, const link_dots_args *a) {
  each_range(p, a->rows, rows_per_task(TYPICAL_LINKS * a->width), link_dots_range, a);
}

static void clear_rows(float *x, int64_t first, int64_t last, int64_t width) {
  if (first < last) memset(x + first * width, 0, (last - first) * width * sizeof(float));
}

static void segment_softmax_range(const void *args, range r) {
  const segment_softmax_args a = *(const segment_softmax_args *)args;
  for (int64_t segment = r.first; segment < r.last; segment++) {
    const int64_t first = a.offsets[segment] * a.width, last = a.offsets[segment + 1] * a.width;
    EACH_VECTOR(c, n, 0, a.width, {
      vec top = splat(-INFINITY), sum = {0};
      for (int64_t at = first + c; at < last; at += a.width) {
        const vec x = load(a.x + at, n);
        top = choose(x > top, x, top);
      }
      for (int64_t at = first + c; at < last; at += a.width) {
        const vec term = exponential(load(a.x + at, n) - top);
        store(a.out + at, term, n);
        sum += term;
      }
      for (int64_t at = first + c; at < last; at += a.width) store(a.out + at, load(a.out + at, n) / sum, n);
    });
  }
}

// With one column, such as a score for each key of a query, a vector spans several rows.
static void column_softmax_range(const void *args, range r) {
  const segment_softmax_args a = *(const segment_softmax_args *)args;
  for (int64_t segment = r.first; segment < r.last; segment++) {
    const range rows = ragged_scores(a.offsets, segment);
    const float top = largest(a.x, rows, -INFINITY);
    write_probabilities(a.out, a.x, rows, top, 1 / sum_of_exponentials(a.x, rows, top));
  }
}

static int64_t segments_per_task(int64_t segments, int64_t rows, int64_t width) {
  return rows_per_task(most(TYPICAL_LINKS, rows / most(segments, 1)) * width);
}

static void segment_softmax(pool *p, const segment_softmax_args *a) {
  each_range(p, a->segments, segments_per_task(a->segments, a->rows, a->width),
             a->width == 1 ? column_softmax_range : segment_softmax_range, a);
  clear_rows(a->out, a->offsets[a->segments], a->rows, a->width);
}

static void segment_softmax_grad_range(const void *args, range r) {
  const segment_softmax_grad_args a = *(const segment_softmax_grad_args *)args;
  for (int64_t segment = r.first; segment < r.last; segment++) {
    const int64_t first = a.offsets[segment] * a.width, last = a.offsets[segment + 1] * a.width;
    EACH_VECTOR(c, n, 0, a.width, {
      vec mean = {0};
      for (int64_t at = first + c; at < last; at += a.width)
        mean = multiply_add(load(a.y + at, n), load(a.dy + at, n), mean);
      for (int64_t at = first + c; at < last; at += a.width)
        store(a.dx + at, load(a.y + at, n) * (load(a.dy + at, n) - mean), n);
    });
  }
}

static void column_softmax_grad_range(const void *args, range r) {
  const segment_softmax_grad_args a = *(const segment_softmax_grad_args *)args;
  for (int64_t segment = r.first; segment < r.last; segment++) {
    const range rows = ragged_scores(a.offsets, segment);
    vec sum = {0};
    EACH_VECTOR(i, n, rows.first, rows.last,
                { sum = multiply_add(load(a.y + i, n), load(a.dy + i, n), sum); });
    const float mean = lane_sum(sum);
    EACH_VECTOR(i, n, rows.first, rows.last,
                { store(a.dx + i, load(a.y + i, n) * (load(a.dy + i, n) - mean), n); });
  }
}

static void segment_softmax_grad(pool *p, const segment_softmax_grad_args *a) {
  each_range(p, a->segments, segments_per_task(a->segments, a->rows, a->width),
             a->width == 1 ? column_softmax_grad_range : segment_softmax_grad_range, a);
  clear_rows(a->dx, a->offsets[a->segments], a->rows, a->width);
}
