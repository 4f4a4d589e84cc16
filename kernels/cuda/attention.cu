// Attention, a thread for each head of each row, with the head's vectors in registers. A warp's
// rows mostly share a segment, so it reads each key once, as a broadcast. No score is stored:
// the forward pass keeps a running softmax, and each backward kernel computes them again.
#include "common.cuh"

// A head's part of a row, padded with zeros to N.
template <int N>
struct HeadVector {
  float v[N];

  // Leaving early keeps the compiler from holding a test and a load for every lane at once.
  template <class Do>
  __device__ static void each(int width, Do work) {
    EACH_LANE(k) {
      if (k % 16 == 0 && k >= width) break;
      if (k < width) work(k);
    }
  }

  __device__ void read(const float *from, int width) { EACH_LANE(k) v[k] = k < width ? from[k] : 0; }

  __device__ float dot(const float *other, int width) const {
    float sum = 0;
    each(width, [&](int k) { sum += v[k] * other[k]; });
    return sum;
  }

  __device__ void add(float keep, float weight, const float *other, int width) {
    each(width, [&](int k) { v[k] = keep * v[k] + weight * other[k]; });
  }

  __device__ void write(float *to, float factor, int width) const {
    EACH_LANE(k) {
      if (k < width) to[k] = factor * v[k];
    }
  }
};

// This thread's row and head, and its segment. A row of padding has no queries or keys.
struct HeadRow {
  const attention_inputs &in;
  int row, width, first_query = 0, last_query = 0, first_key = 0, last_key = 0, kinds = 0;
  float scale;

  __device__ HeadRow(const attention_inputs &in, const int32_t *offsets)
      : in(in),
        row(blockIdx.x * BLOCK + threadIdx.x),
        width(int(in.width) / int(in.heads)),
        scale(1 / sqrtf(width)) {
    int low = 0, high = in.segments;
    if (row >= offsets[high]) return;
    while (high - low > 1) {
      const int middle = (low + high) / 2;
      if (offsets[middle] <= row) {
        low = middle;
      } else {
        high = middle;
      }
    }
    first_query = in.query_offsets[low], last_query = in.query_offsets[low + 1];
    first_key = in.key_offsets[low], last_key = in.key_offsets[low + 1];
    if (in.bias) kinds = in.kind_offsets[low];
  }

  __device__ int64_t at(int64_t of) const { return of * in.width + blockIdx.y * width; }
  __device__ int64_t head_at(int64_t query) const { return query * in.heads + blockIdx.y; }

  __device__ int keys_end() const {
    return in.causal && last_query > 0 ? last_key - (last_query - 1 - row) : last_key;
  }

  __device__ int queries_start() const {
    const int first = last_query - (last_key - row);
    return in.causal && last_key > 0 && first > first_query ? first : first_query;
  }

  __device__ int64_t bias_at(int query, int key) const {
    return head_at(query) * in.kind_count +
           in.kinds[kinds + (query - first_query) * (last_key - first_key) + key - first_key];
  }

  __device__ float score(float dot, int query, int key) const {
    return dot * scale + (in.bias ? in.bias[bias_at(query, key)] : 0);
  }
};

// Left to itself, the compiler spills registers to fit more blocks.
#define HEAD_KERNELS(name, Args)              \
  KERNEL(name##_32, Args, 1) { name<32>(a); } \
  KERNEL(name##_64, Args, 1) { name<MAX_HEAD_WIDTH>(a); }

template <int N>
__device__ void attention(const attention_args &a) {
  const HeadRow t(a.in, a.in.query_offsets);
  if (t.row >= a.in.query_rows) return;
  HeadVector<N> query, out{};
  query.read(a.in.query + t.at(t.row), t.width);
  float top = -INFINITY, total = 0;
  for (int key = t.first_key; key < t.keys_end(); key++) {
    const float score = t.score(query.dot(a.in.key + t.at(key), t.width), t.row, key);
    const float raised = fmaxf(top, score), shrink = expf(top - raised), weight = expf(score - raised);
    out.add(shrink, weight, a.in.value + t.at(key), t.width);
    total = total * shrink + weight, top = raised;
  }
  out.write(a.out + t.at(t.row), total == 0 ? 0 : 1 / total, t.width);
  a.log_sum[t.head_at(t.row)] = total == 0 ? 0 : top + logf(total);
}
HEAD_KERNELS(attention, attention_args)

// Also leaves `expected`, which the keys' kernel reads.
template <int N>
__device__ void attention_grad_queries(const attention_grad_args &a) {
  const HeadRow t(a.in, a.in.query_offsets);
  if (t.row >= a.in.query_rows) return;
  HeadVector<N> query, dquery{};
  query.read(a.out + t.at(t.row), t.width);
  const float *dy = a.dy + t.at(t.row);
  const float expected = a.expected[t.head_at(t.row)] = query.dot(dy, t.width);
  query.read(a.in.query + t.at(t.row), t.width);
  for (int kind = 0; kind < a.in.kind_count; kind++) a.dbias[t.head_at(t.row) * a.in.kind_count + kind] = 0;
  for (int key = t.first_key; key < t.keys_end(); key++) {
    const float score = t.score(query.dot(a.in.key + t.at(key), t.width), t.row, key);
    float along = 0;
    for (int k = 0; k < t.width; k++) along += dy[k] * a.in.value[t.at(key) + k];
    const float slope = expf(score - a.log_sum[t.head_at(t.row)]) * (along - expected);
    dquery.add(1, slope, a.in.key + t.at(key), t.width);
    if (a.dbias) a.dbias[t.bias_at(t.row, key)] += slope;
  }
  dquery.write(a.dquery + t.at(t.row), t.scale, t.width);
}
HEAD_KERNELS(attention_grad_queries, attention_grad_args)

// Keys and values have a kernel each, because the registers do not hold both gradients.
template <int N, bool OF_KEYS>
__device__ void attention_grad_sources(const attention_grad_args &a) {
  const HeadRow t(a.in, a.in.key_offsets);
  if (t.row >= a.in.key_rows) return;
  HeadVector<N> key, sum{};
  key.read(a.in.key + t.at(t.row), t.width);
  for (int query = t.queries_start(); query < t.last_query; query++) {
    const float score = t.score(key.dot(a.in.query + t.at(query), t.width), query, t.row);
    float weight = expf(score - a.log_sum[t.head_at(query)]), along = 0;
    for (int k = 0; OF_KEYS && k < t.width; k++) along += a.dy[t.at(query) + k] * a.in.value[t.at(t.row) + k];
    if (OF_KEYS) weight *= along - a.expected[t.head_at(query)];
    sum.add(1, weight, (OF_KEYS ? a.in.query : a.dy) + t.at(query), t.width);
  }
  sum.write((OF_KEYS ? a.dkey : a.dvalue) + t.at(t.row), OF_KEYS ? t.scale : 1, t.width);
}

template <int N>
__device__ void attention_grad_keys(const attention_grad_args &a) {
  attention_grad_sources<N, true>(a);
}
HEAD_KERNELS(attention_grad_keys, attention_grad_args)

template <int N>
__device__ void attention_grad_values(const attention_grad_args &a) {
  attention_grad_sources<N, false>(a);
}
HEAD_KERNELS(attention_grad_values, attention_grad_args)
