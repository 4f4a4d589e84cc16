// Flat kernels that map each element by itself: one read of each input, one write.
#include "activations.cuh"
#include "types.cuh"

template <int N>
__device__ void combine(const combine_args &a) {
  const Element e = flat_element<N>(a.width);
  if (e.row >= a.rows) return;
  const Pack<N> y = load_optional<N>(a.y, e.at);
  Pack<N> x = load<N>(a.x + e.at);
  EACH_LANE(k) x.v[k] = activate(float(a.factor) * (x.v[k] + y.v[k]), a.activation);
  store(a.out + e.at, x);
}
PACKED_KERNELS(combine, combine_args)

KERNEL(round_bf16, round_bf16_args) {
  const Element e = flat_element<1>(a.width);
  if (e.row < a.rows) a.x[e.at] = half_of(to_bf16_pair(a.x[e.at], 0), 0);
}

template <int N>
__device__ void activation_grad(const activation_grad_args &a) {
  const Element e = flat_element<N>(a.width);
  if (e.row >= a.rows) return;
  const Pack<N> y = load<N>(a.y + e.at);
  Pack<N> d = load<N>(a.dy + e.at);
  EACH_LANE(k)
  d.v[k] *= slope(y.v[k], a.activation);
  store(a.dx + e.at, d);
}
PACKED_KERNELS(activation_grad, activation_grad_args)

template <int N>
__device__ void multiply(const multiply_args &a) {
  const Element e = flat_element<N>(a.width);
  if (e.row >= a.rows) return;
  const Pack<N> x = read<N>(a.x, e.at), y = read<N>(a.y, e.at);
  Pack<N> out = read_optional<N>(a.base, e.at);
  EACH_LANE(k) out.v[k] += x.v[k] * y.v[k];
  write(a.out, e.at, out);
}
TYPED_KERNELS(multiply, multiply_args)

template <int N>
__device__ void add_bias(const add_bias_args &a) {
  const Element e = flat_element<N>(a.width);
  if (e.row >= a.rows) return;
  const Pack<N> bias = load<N>(a.bias + e.column);
  Pack<N> x = load<N>(a.x + e.at);
  EACH_LANE(k) x.v[k] = activate(x.v[k] + bias.v[k], a.activation);
  store(a.out + e.at, x);
}
PACKED_KERNELS(add_bias, add_bias_args)
