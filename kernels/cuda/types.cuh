// Reads and writes tensors that hold either fp32 or bfloat16, as the tag in their address says.
//
// A read selects between the two and does not branch, so the compiler can keep several in flight.
#pragma once
#include "common.cuh"

using bf16 = uint16_t;

template <int N>
struct alignas(4 * N) Words {
  uint32_t w[N];
};

__device__ inline bool is_bf16(const float *tensor) { return uintptr_t(tensor) & BF16_TAG; }

__device__ inline char *address_of(const float *tensor, int64_t at) {
  return (char *)tensor + (is_bf16(tensor) ? 2 * at - BF16_TAG : 4 * at);
}

__device__ inline float half_of(uint32_t pair, int which) {
  return __uint_as_float(which ? pair & 0xffff0000u : pair << 16);
}

__device__ inline float read(const float *from, int64_t at) {
  if (is_bf16(from)) return half_of(*(const bf16 *)address_of(from, at), 0);
  return from[at];
}

__device__ inline void write(float *to, int64_t at, float value) {
  if (is_bf16(to)) {
    *(bf16 *)address_of(to, at) = to_bf16_pair(value, 0);
  } else {
    to[at] = value;
  }
}

// Gives zeros unless `wanted`.
template <int N>
__device__ inline Pack<N> read(const float *from, int64_t at, bool wanted = true) {
  Pack<N> pack;
  if constexpr (N == 1) {
    pack.v[0] = wanted ? read(from, at) : 0;
  } else {
    const bool narrow = is_bf16(from);
    const Words<N / 2> *words = (const Words<N / 2> *)address_of(from, at);
    Words<N / 2> first{}, second{};
    if (wanted) first = words[0];
    if (wanted && !narrow) second = words[1];
    EACH_LANE(k) {
      const uint32_t wide = k < N / 2 ? first.w[k % (N / 2)] : second.w[k % (N / 2)];
      pack.v[k] = narrow ? half_of(first.w[k / 2], k % 2) : __uint_as_float(wide);
    }
  }
  return pack;
}

template <int N>
__device__ inline Pack<N> read_optional(const float *from, int64_t at) {
  return read<N>(from, at, from != nullptr);
}

template <int N>
__device__ inline Words<N / 2> narrowed(const Pack<N> &pack) {
  Words<N / 2> words;
  UNROLLED(k, N / 2) words.w[k] = to_bf16_pair(pack.v[2 * k], pack.v[2 * k + 1]);
  return words;
}

template <int N>
__device__ inline Pack<2 * N> widened(const Words<N> &words) {
  Pack<2 * N> pack;
  UNROLLED(k, 2 * N) pack.v[k] = half_of(words.w[k / 2], k % 2);
  return pack;
}

template <int N>
__device__ inline void write(float *to, int64_t at, const Pack<N> &pack) {
  if constexpr (N == 1) {
    write(to, at, pack.v[0]);
  } else if (is_bf16(to)) {
    *(Words<N / 2> *)address_of(to, at) = narrowed(pack);
  } else {
    store(to + at, pack);
  }
}

template <int N>
__device__ inline void operator+=(Pack<N> &sum, const Pack<N> &x) {
  EACH_LANE(k) sum.v[k] += x.v[k];
}
