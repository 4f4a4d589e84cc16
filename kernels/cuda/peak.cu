// Multiply-adds on registers alone, to measure the ceiling of fp32 arithmetic.
#include "common.cuh"

KERNEL(peak, peak_args) {
  constexpr int N = 16;
  const float factor = 1.0f / a.operations;
  float chain[N], total = 0;
  EACH_LANE(k) chain[k] = k + threadIdx.x;
#pragma unroll 8
  for (int left = a.operations / (int64_t(gridDim.x) * BLOCK * N * 2); left > 0; left--) {
    EACH_LANE(k) chain[k] = fmaf(chain[k], factor, chain[k]);
  }
  EACH_LANE(k) total += chain[k];
  // Never true, but the compiler cannot know, and so keeps the work.
  if (total < 0) *a.out = 0;
}
