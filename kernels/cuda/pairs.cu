// Attention whose scores are stored: a matrix of queries by keys for each segment. All are flat and in fp32.
// A thread has one element of the result, finds its segment by bisection, and adds up in order.
#include "common.cuh"

// The run that holds a row, or `count` for a row of padding.
__device__ inline int run_of(const int32_t *offsets, int count, int64_t row) {
  int low = 0;
  for (int high = count; low < high;) {
    const int middle = (low + high) / 2;
    if (row < offsets[middle + 1]) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

// The rows that a query is paired with, or a key, and the numbers of those pairs. Padding has none.
struct Partners {
  int64_t first_row = 0, first_pair = 0;
  int count = 0, pair_step = 1;

  __device__ Partners(const pair_layout &in, int64_t row, bool is_key) {
    const int segment = run_of(is_key ? in.key_offsets : in.query_offsets, in.segments, row);
    if (segment == in.segments) return;
    const int query = in.query_offsets[segment], queries = in.query_offsets[segment + 1] - query;
    const int key = in.key_offsets[segment], keys = in.key_offsets[segment + 1] - key;
    first_row = is_key ? query : key;
    first_pair = is_key ? in.pair_offsets[query] + row - key : in.pair_offsets[row];
    count = is_key ? queries : keys;
    pair_step = is_key ? keys : 1;
  }

  __device__ int64_t pair(int i) const { return first_pair + int64_t(i) * pair_step; }
};

// A thread for each pair, which adds up term(column, query's element, key's element).
template <class Args, class Term>
__device__ inline void score_pair(const Args &a, Term term) {
  const int64_t pair = flat_element<1>(1).at;
  if (pair >= a.in.pairs) return;
  const int row = run_of(a.in.pair_offsets, a.in.query_rows, pair);
  float sum = 0;
  if (row < a.in.query_rows) {
    const Partners keys(a.in, row, false);
    const float *query = a.query + row * a.in.width,
                *key = a.key + (keys.first_row + pair - keys.first_pair) * a.in.width;
    for (int c = 0; c < a.in.width; c++) sum += term(c, query[c], key[c]);
  }
  a.out[pair] = sum;
}

KERNEL(pair_dots, pair_dots_args) {
  score_pair(a, [](int, float query, float key) { return query * key; });
}

KERNEL(additive_scores, additive_scores_args) {
  score_pair(a, [&](int c, float query, float key) { return a.vector[c] * tanhf(query + key); });
}

KERNEL(pair_sums, pair_sums_args) {
  const Element e = flat_element<1>(a.in.width);
  if (e.row >= (a.transposed ? a.in.key_rows : a.in.query_rows)) return;
  const Partners others(a.in, e.row, a.transposed);
  float sum = 0;
  for (int i = 0; i < others.count; i++)
    sum += a.weights[others.pair(i)] * a.x[(others.first_row + i) * a.in.width + e.column];
  a.out[e.at] = sum;
}

// The grid covers the queries' rows, and then the keys'.
KERNEL(additive_scores_grad, additive_scores_grad_args) {
  const Element e = flat_element<1>(a.in.width);
  if (e.row >= a.in.query_rows + a.in.key_rows) return;
  const bool is_key = e.row >= a.in.query_rows;
  const int64_t row = is_key ? e.row - a.in.query_rows : e.row, at = row * a.in.width + e.column;
  const Partners others(a.in, row, is_key);
  const float own = (is_key ? a.key : a.query)[at], *theirs = is_key ? a.query : a.key;
  float dsum = 0, dvector = 0;
  for (int i = 0; i < others.count; i++) {
    const float dy = a.dy[others.pair(i)],
                y = tanhf(own + theirs[(others.first_row + i) * a.in.width + e.column]);
    dsum += dy * (1 - y * y);
    dvector += dy * y;
  }
  (is_key ? a.dkey : a.dquery)[at] = dsum * a.vector[e.column];
  if (!is_key) a.dvector[at] = dvector;
}
