// Dropout, whose mask depends on a row's key, the column and a salt alone.
#pragma once
#include "common.cuh"

__device__ inline uint32_t mix(uint32_t x) {
  x = (x ^ (x >> 16)) * MIX_FIRST;
  x = (x ^ (x >> 15)) * MIX_SECOND;
  return x ^ (x >> 16);
}

// The mask is hashed again wherever it is needed, not stored, and is the CPU's.
struct Dropout {
  const uint32_t *keys;
  uint32_t salt, threshold;
  float scale;

  template <class Args>
  __device__ explicit Dropout(const Args &a)
      : keys(a.keys), salt(a.salt), threshold(a.rate * 4294967296.0), scale(1 / float(1 - a.rate)) {}

  template <int N>
  __device__ Pack<N> operator()(Pack<N> x, int64_t row, uint32_t column) const {
    if (!keys) return x;
    const uint32_t key = mix(keys[row] ^ salt) + column * MIX_COLUMN;
    EACH_LANE(k) x.v[k] = mix(key + k * MIX_COLUMN) >= threshold ? x.v[k] * scale : 0;
    return x;
  }
};

template <int N>
__device__ void dropout(const dropout_args &a) {
  const Element e = flat_element<N>(a.width);
  if (e.row >= a.rows) return;
  const Pack<N> x = Dropout(a)(load<N>(a.x + e.at), e.row, e.column);
  Pack<N> out = load_optional<N>(a.base, e.at);
  EACH_LANE(k) out.v[k] += x.v[k];
  store(a.out + e.at, out);
}
PACKED_KERNELS(dropout, dropout_args)
