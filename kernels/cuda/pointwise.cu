// Flat kernels that map each element by itself: one read of each input, one write.
#include "common.cuh"

// out may be x, which lets the host add a base to a cuBLAS product.
template <int N>
__device__ void combine(const combine_args &a) {
  const Element e = flat_element<N>(a.width);
  if (e.row >= a.rows) return;
  const Pack<N> y = load_optional<N>(a.y, e.at);
  Pack<N> x = load<N>(a.x + e.at);
  EACH_LANE(k) x.v[k] = activate(float(a.factor) * (x.v[k] + y.v[k]), a.activation);
  store(a.out + e.at, x);
}
FLAT_KERNELS(combine, combine_args)

template <int N>
__device__ void activation_grad(const activation_grad_args &a) {
  const Element e = flat_element<N>(a.width);
  if (e.row >= a.rows) return;
  const Pack<N> y = load<N>(a.y + e.at);
  Pack<N> d = load<N>(a.dy + e.at);
  EACH_LANE(k)
  d.v[k] *= a.activation == ACTIVATION_TANH ? 1 - y.v[k] * y.v[k] : (y.v[k] > 0 ? 1 : y.v[k] + 1);
  store(a.dx + e.at, d);
}
FLAT_KERNELS(activation_grad, activation_grad_args)

__device__ inline uint32_t mix(uint32_t x) {
  x = (x ^ (x >> 16)) * MIX_FIRST;
  x = (x ^ (x >> 15)) * MIX_SECOND;
  return x ^ (x >> 16);
}

// The mask is hashed, not stored, and is the CPU's.
template <int N>
__device__ void dropout(const dropout_args &a) {
  const Element e = flat_element<N>(a.width);
  if (e.row >= a.rows) return;
  const uint32_t key = mix(a.keys[e.row] ^ uint32_t(a.salt)), threshold = a.rate * 4294967296.0;
  const float scale = 1 / float(1 - a.rate);
  Pack<N> x = load<N>(a.x + e.at);
  EACH_LANE(k) x.v[k] = mix(key + uint32_t(e.column + k) * MIX_COLUMN) >= threshold ? x.v[k] * scale : 0;
  store(a.out + e.at, x);
}
FLAT_KERNELS(dropout, dropout_args)
