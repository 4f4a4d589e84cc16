// The emulator's form of ../cuda/instructions.cuh, and of the CUDA functions that the kernels call.
#pragma once
#include "threads.h"

inline float __uint_as_float(uint32_t bits) {
  float x;
  memcpy(&x, &bits, sizeof x);
  return x;
}

// Rounds to the nearest value without so many low bits, with ties to even.
inline uint32_t rounded_bits(float x, int dropped) {
  uint32_t bits;
  memcpy(&bits, &x, sizeof bits);
  if (dropped == 0) return bits;
  bits = isnan(x) ? 0x7fffffff : bits + (1u << (dropped - 1)) - 1 + (bits >> dropped & 1);
  return bits >> dropped << dropped;
}

inline uint32_t to_bf16_pair(float low, float high) {
  return rounded_bits(low, 16) >> 16 | rounded_bits(high, 16);
}
inline float approximate_tanh(float x) { return __uint_as_float(rounded_bits(tanhf(x), 13)); }
inline float approximate_exp2(float x) { return exp2f(x); }
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline float __fdividef(float x, float y) { return x / y; }
inline void await_previous_kernel() {}
inline void prefetch(const void *from) { *static_cast<const volatile char *>(from); }

float __shfl_xor_sync(unsigned mask, float value, int distance);

// A copy's target is NaN until its thread has waited for it.
void start_copy(void *to, const void *from, unsigned bytes);
void commit_copies();
void finish_copies(unsigned pending);

template <int BYTES>
void copy_async(void *to, const void *from, bool wanted) {
  start_copy(to, wanted ? from : nullptr, BYTES);
}

template <int PENDING>
void await_copies() {
  finish_copies(PENDING);
}

template <bool TRANSPOSED>
void load_matrices(uint32_t (&to)[4], const void *row);

void mma(float (&c)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1);
