// The activations and their slopes. The forms for a pack choose once for all of its elements.
#pragma once
#include "common.cuh"

__device__ inline float sigmoid(float x) { return 1 / (1 + expf(-x)); }

__device__ inline float activate(float x, int64_t activation) {
  if (activation == ACTIVATION_TANH) return tanhf(x);
  if (activation == ACTIVATION_ELU) return x > 0 ? x : expm1f(x);
  if (activation == ACTIVATION_RELU) return x <= 0 ? 0 : x;
  return x;
}

// The activation's slope where it gave y.
__device__ inline float slope(float y, int64_t activation) {
  if (activation == ACTIVATION_TANH) return 1 - y * y;
  if (activation == ACTIVATION_ELU) return y > 0 ? 1 : y + 1;
  if (activation == ACTIVATION_RELU) return y > 0;
  return 1;
}

// A result that is rounded to bfloat16 needs no more than the fast approximations.
template <int N>
__device__ inline void activate(Pack<N> &x, int activation, bool roughly) {
  if (activation == ACTIVATION_RELU) {
    EACH_LANE(k) x.v[k] = activate(x.v[k], ACTIVATION_RELU);
  } else if (activation == ACTIVATION_TANH && roughly) {
    EACH_LANE(k) x.v[k] = approximate_tanh(x.v[k]);
  } else if (activation == ACTIVATION_ELU && roughly) {
    EACH_LANE(k) x.v[k] = x.v[k] > 0 ? x.v[k] : approximate_exp2(LOG2_E * x.v[k]) - 1;
  } else if (activation == ACTIVATION_TANH) {
    EACH_LANE(k) x.v[k] = activate(x.v[k], ACTIVATION_TANH);
  } else if (activation == ACTIVATION_ELU) {
    EACH_LANE(k) x.v[k] = activate(x.v[k], ACTIVATION_ELU);
  }
}

template <int N>
__device__ inline void multiply_by_slope(Pack<N> &x, const Pack<N> &y, int activation) {
  if (activation == ACTIVATION_RELU) {
    EACH_LANE(k) x.v[k] *= slope(y.v[k], ACTIVATION_RELU);
  } else if (activation == ACTIVATION_TANH) {
    EACH_LANE(k) x.v[k] *= slope(y.v[k], ACTIVATION_TANH);
  } else if (activation == ACTIVATION_ELU) {
    EACH_LANE(k) x.v[k] *= slope(y.v[k], ACTIVATION_ELU);
  }
}
