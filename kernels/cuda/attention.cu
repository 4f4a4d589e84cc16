// Attention in fp32, a thread for each head of each row, with the head's vectors in registers. A warp's
// rows mostly share a segment, so it reads each key once, as a broadcast. No score is stored:
// the forward pass keeps a running softmax, and each backward kernel computes them again.
#include "common.cuh"

// A head's part of a row, padded with zeros to N, which is read and written V floats at a time.
template <int N, int V>
struct HeadVector {
  Pack<V> packs[N / V];

  // Leaving early keeps the compiler from holding a test and a load for every lane at once.
  template <class Do>
  __device__ static void each(int width, Do work) {
    UNROLLED(i, N / V) {
      if (i % 16 == 0 && i * V >= width) break;
      if (i * V < width) work(i);
    }
  }

  __device__ void read(const float *from, int width) {
    UNROLLED(i, N / V) packs[i] = i * V < width ? load<V>(from + i * V) : Pack<V>{};
  }

  __device__ float dot(const float *other, int width) const {
    float sum = 0;
    each(width, [&](int i) {
      const Pack<V> theirs = load<V>(other + i * V);
      UNROLLED(k, V) sum += packs[i].v[k] * theirs.v[k];
    });
    return sum;
  }

  __device__ void add(float keep, float weight, const float *other, int width) {
    each(width, [&](int i) {
      const Pack<V> theirs = load<V>(other + i * V);
      UNROLLED(k, V) packs[i].v[k] = keep * packs[i].v[k] + weight * theirs.v[k];
    });
  }

  __device__ void write(float *to, float factor, int width) {
    each(width, [&](int i) {
      UNROLLED(k, V) packs[i].v[k] *= factor;
      store(to + i * V, packs[i]);
    });
  }

  // The dot product of two vectors in memory, for which the registers have no room.
  __device__ static float dot(const float *one, const float *other, int width) {
    float sum = 0;
#pragma unroll 8
    for (int at = 0; at < width; at += V) {
      const Pack<V> x = load<V>(one + at), y = load<V>(other + at);
      UNROLLED(k, V) sum += x.v[k] * y.v[k];
    }
    return sum;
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
           in.kinds[kinds + int64_t(query - first_query) * (last_key - first_key) + key - first_key];
  }

  __device__ float score(float dot, int query, int key) const {
    return dot * scale + (in.bias ? in.bias[bias_at(query, key)] : 0);
  }
};

// Left to itself, the compiler spills registers to fit more blocks.
#define HEAD_KERNELS(name, Args)                                            \
  KERNEL(name##_32_x4, Args, 1) { name<HeadVector<32, 4>>(a); }             \
  KERNEL(name##_64_x4, Args, 1) { name<HeadVector<MAX_HEAD_WIDTH, 4>>(a); } \
  KERNEL(name##_64_x1, Args, 1) { name<HeadVector<MAX_HEAD_WIDTH, 1>>(a); }

template <class Vector>
__device__ void attention(const attention_args &a) {
  const HeadRow t(a.in, a.in.query_offsets);
  if (t.row >= a.in.query_rows) return;
  Vector query, out{};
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
template <class Vector>
__device__ void attention_grad_queries(const attention_grad_args &a) {
  const HeadRow t(a.in, a.in.query_offsets);
  if (t.row >= a.in.query_rows) return;
  Vector query, dquery{};
  query.read(a.out + t.at(t.row), t.width);
  const float *dy = a.dy + t.at(t.row);
  const float expected = a.expected[t.head_at(t.row)] = query.dot(dy, t.width);
  query.read(a.in.query + t.at(t.row), t.width);
  for (int kind = 0; kind < a.in.kind_count; kind++) a.dbias[t.head_at(t.row) * a.in.kind_count + kind] = 0;
  for (int key = t.first_key; key < t.keys_end(); key++) {
    const float score = t.score(query.dot(a.in.key + t.at(key), t.width), t.row, key);
    const float along = Vector::dot(dy, a.in.value + t.at(key), t.width);
    const float slope = expf(score - a.log_sum[t.head_at(t.row)]) * (along - expected);
    dquery.add(1, slope, a.in.key + t.at(key), t.width);
    if (a.dbias) a.dbias[t.bias_at(t.row, key)] += slope;
  }
  dquery.write(a.dquery + t.at(t.row), t.scale, t.width);
}
HEAD_KERNELS(attention_grad_queries, attention_grad_args)

// Keys and values have a kernel each, because the registers do not hold both gradients.
template <class Vector, bool OF_KEYS>
__device__ void attention_grad_sources(const attention_grad_args &a) {
  const HeadRow t(a.in, a.in.key_offsets);
  if (t.row >= a.in.key_rows) return;
  Vector key, sum{};
  key.read(a.in.key + t.at(t.row), t.width);
  for (int query = t.queries_start(); query < t.last_query; query++) {
    const float score = t.score(key.dot(a.in.query + t.at(query), t.width), query, t.row);
    float weight = expf(score - a.log_sum[t.head_at(query)]);
    if (OF_KEYS)
      weight *=
          Vector::dot(a.dy + t.at(query), a.in.value + t.at(t.row), t.width) - a.expected[t.head_at(query)];
    sum.add(1, weight, (OF_KEYS ? a.in.query : a.dy) + t.at(query), t.width);
  }
  sum.write((OF_KEYS ? a.dkey : a.dvalue) + t.at(t.row), OF_KEYS ? t.scale : 1, t.width);
}

template <class Vector>
__device__ void attention_grad_keys(const attention_grad_args &a) {
  attention_grad_sources<Vector, true>(a);
}
HEAD_KERNELS(attention_grad_keys, attention_grad_args)

template <class Vector>
__device__ void attention_grad_values(const attention_grad_args &a) {
  attention_grad_sources<Vector, false>(a);
}
HEAD_KERNELS(attention_grad_values, attention_grad_args)
