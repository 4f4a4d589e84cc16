// Attention whose scores are stored: a matrix of queries by keys for each segment, and a task for each
// matrix.

typedef struct {
  int64_t first_query, queries, first_key, keys, first_pair;
} pair_matrix;

static pair_matrix matrix_of(const pair_layout *in, int64_t segment) {
  const int64_t query = in->query_offsets[segment], key = in->key_offsets[segment];
  return (pair_matrix){query, in->query_offsets[segment + 1] - query, key, in->key_offsets[segment + 1] - key,
                       in->pair_offsets[query]};
}

static void clear_spare_queries(const pair_layout *in, float *x) {
  clear_padding(x, in->query_offsets[in->segments], in->query_rows, in->width);
}

static void clear_spare_keys(const pair_layout *in, float *x) {
  clear_padding(x, in->key_offsets[in->segments], in->key_rows, in->width);
}

static void clear_spare_pairs(const pair_layout *in, float *x) {
  clear_padding(x, in->pair_offsets[in->query_rows], in->pairs, 1);
}

// c = a b on this thread. c is [rows, width], and b is [depth, width], or [width, depth] if transposed.
static void multiply_matrices(float *c, strided a, const float *b, int transposed, int64_t rows,
                              int64_t depth, int64_t width) {
  float *panels = ((slab *)pool_workspace())->panels;
  for (int64_t j = 0; j < width; j += SLAB_WIDTH) {
    // It runs once even without depth, which writes zeros.
    for (int64_t k = 0; k == 0 || k < depth; k += SLAB_DEPTH) {
      const int64_t deep = least(SLAB_DEPTH, depth - k), wide = least(SLAB_WIDTH, width - j);
      const strided part = {a.data + k * a.column_stride, a.row_stride, a.column_stride};
      pack_slab(panels, b + (transposed ? j * depth + k : k * width + j), transposed ? depth : width,
                transposed, deep, wide, 0);
      multiply_block(c + j, width, k > 0, part, panels, rows, deep, wide);
    }
  }
}

static void pair_dots_task(const void *args, int64_t segment) {
  const pair_dots_args *a = args;
  const pair_matrix m = matrix_of(&a->in, segment);
  const int64_t width = a->in.width;
  multiply_matrices(a->out + m.first_pair, (strided){a->query + m.first_query * width, width, 1},
                    a->key + m.first_key * width, 1, m.queries, width, m.keys);
}

static void pair_dots(pool *p, const pair_dots_args *a) {
  pool_run(p, a->in.segments, pair_dots_task, a);
  clear_spare_pairs(&a->in, a->out);
}

static void pair_sums_task(const void *args, int64_t segment) {
  const pair_sums_args *a = args;
  const pair_matrix m = matrix_of(&a->in, segment);
  const int64_t width = a->in.width;
  const float *weights = a->weights + m.first_pair;
  if (a->transposed) {
    multiply_matrices(a->out + m.first_key * width, (strided){weights, 1, m.keys},
                      a->x + m.first_query * width, 0, m.keys, m.queries, width);
  } else {
    multiply_matrices(a->out + m.first_query * width, (strided){weights, m.keys, 1},
                      a->x + m.first_key * width, 0, m.queries, m.keys, width);
  }
}

static void pair_sums(pool *p, const pair_sums_args *a) {
  pool_run(p, a->in.segments, pair_sums_task, a);
  (a->transposed ? clear_spare_keys : clear_spare_queries)(&a->in, a->out);
}

// The tanh of each pair is as wide as a row, so it is never stored: the backward pass computes it again.
static void additive_scores_task(const void *args, int64_t segment) {
  const additive_scores_args a = *(const additive_scores_args *)args;
  const pair_matrix m = matrix_of(&a.in, segment);
  for (int64_t i = 0; i < m.queries; i++) {
    const float *query = a.query + (m.first_query + i) * a.in.width;
    for (int64_t j = 0; j < m.keys; j++) {
      const float *key = a.key + (m.first_key + j) * a.in.width;
      vec sum = {0};
      EACH_VECTOR(c, n, 0, a.in.width, {
        sum = multiply_add(load(a.vector + c, n), hyperbolic_tangent(load(query + c, n) + load(key + c, n)),
                           sum);
      });
      a.out[m.first_pair + i * m.keys + j] = lane_sum(sum);
    }
  }
}

static void additive_scores(pool *p, const additive_scores_args *a) {
  pool_run(p, a->in.segments, additive_scores_task, a);
  clear_spare_pairs(&a->in, a->out);
}

static void additive_scores_grad_task(const void *args, int64_t segment) {
  const additive_scores_grad_args a = *(const additive_scores_grad_args *)args;
  const pair_matrix m = matrix_of(&a.in, segment);
  const int64_t width = a.in.width;
  clear_rows(a.dkey, m.first_key, m.first_key + m.keys, width);
  EACH_VECTOR(c, n, 0, width, {
    const vec vector = load(a.vector + c, n);
    const float *dy = a.dy + m.first_pair;
    for (int64_t i = 0, at = m.first_query * width + c; i < m.queries; i++, at += width, dy += m.keys) {
      const vec query = load(a.query + at, n);
      vec dquery = {0}, dvector = {0};
      for (int64_t j = 0, key = m.first_key * width + c; j < m.keys; j++, key += width) {
        const vec y = hyperbolic_tangent(query + load(a.key + key, n));
        const vec dsum = dy[j] * vector * slope(y, ACTIVATION_TANH);
        dquery += dsum;
        dvector += dy[j] * y;
        store(a.dkey + key, load(a.dkey + key, n) + dsum, n);
      }
      store(a.dquery + at, dquery, n);
      store(a.dvector + at, dvector, n);
    }
  });
}

static void additive_scores_grad(pool *p, const additive_scores_grad_args *a) {
  pool_run(p, a->in.segments, additive_scores_grad_task, a);
  clear_spare_queries(&a->in, a->dquery);
  clear_spare_queries(&a->in, a->dvector);
  clear_spare_keys(&a->in, a->dkey);
}
