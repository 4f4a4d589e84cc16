// The gradient's norm, Adam, and the weighted sums of Muon and of weight averaging.
// The norm stays on the device, so clipping needs no host.
#include "common.cuh"

KERNEL(norm_partials, Reduction<norm_args>) {
  const Rows share = share_of({0, a.count});
  float sum = 0;
  for (int64_t i = share.first + threadIdx.x; i < share.last; i += BLOCK) sum += a.x[i] * a.x[i];
  sum = block_sum(sum);
  if (threadIdx.x == 0) a.scratch[blockIdx.x] = sum;
}

// One block.
KERNEL(norm_total, Reduction<norm_args>) {
  float sum = 0;
  for (int64_t i = threadIdx.x; i < a.partials; i += BLOCK) sum += a.scratch[i];
  sum = block_sum(sum);
  if (threadIdx.x == 0) *a.out = sqrtf(sum);
}

// adam, flat over one row of `count`. Moves 28 bytes a weight: memory bound.
template <int N>
__device__ void adam(const adam_args &a) {
  const int64_t at = (int64_t(blockIdx.x) * BLOCK + threadIdx.x) * N;
  if (at >= a.count || !isfinite(*a.norm)) return;
  const adam_settings s = *a.settings;
  const float clipping = s.clip > 0 ? fminf(1, s.clip / (*a.norm + 1e-6f)) : 1;
  const Pack<N> gradient = load<N>(a.gradient + at);
  Pack<N> weight = load<N>(a.weights + at), mean = load<N>(a.mean + at), square = load<N>(a.square + at);
  EACH_LANE(k) {
    const float decaying = at + k < a.decayed ? weight.v[k] : 0;
    const float g = clipping * gradient.v[k] + s.coupled_decay * decaying;
    mean.v[k] = s.beta1 * mean.v[k] + (1 - s.beta1) * g;
    square.v[k] = s.beta2 * square.v[k] + (1 - s.beta2) * g * g;
    const float direction = s.correction1 * mean.v[k] / (sqrtf(s.correction2 * square.v[k]) + s.epsilon);
    weight.v[k] -= s.rate * (direction + s.decoupled_decay * decaying);
  }
  store(a.weights + at, weight);
  store(a.mean + at, mean);
  store(a.square + at, square);
}
PACKED_KERNELS(adam, adam_args)

// blend, flat over one row of `count`. Moves 12 bytes an element: memory bound.
template <int N>
__device__ void blend(const blend_args &a) {
  const int64_t at = (int64_t(blockIdx.x) * BLOCK + threadIdx.x) * N;
  if (at >= a.count) return;
  const blend_settings s = *a.settings;
  const float x_factor = s.clip > 0 && *a.norm > s.clip ? s.x_factor * s.clip / *a.norm : s.x_factor;
  const Pack<N> y = load_optional<N>(a.y, at);
  Pack<N> x = load<N>(a.x + at);
  EACH_LANE(k) x.v[k] = x_factor * x.v[k] + s.y_factor * y.v[k];
  store(a.out + at, x);
}
PACKED_KERNELS(blend, blend_args)
