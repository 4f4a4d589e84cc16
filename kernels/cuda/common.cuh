// What the kernels share. They come in three shapes, all with blocks of BLOCK threads:
//
//   flat     a thread per element, or per four of them (16-byte loads) where the width allows
//   tiled    WARP columns by TILE_ROWS threads that stride over rows, then add up in order
//   per row  a block per row
//
// No kernel uses atomics, and every sum has a fixed order, so results repeat bit for bit.
#pragma once
#include "../internal/call/arguments.h"

constexpr int BLOCK = 256, WARP = 32, TILE_ROWS = BLOCK / WARP;

// A kernel takes its arguments as one struct. The emulator defines this macro too.
// An optional count of blocks on a multiprocessor replaces the compiler's choice.
#ifndef KERNEL
#define KERNEL(name, Args, ...) \
  extern "C" __global__ void __launch_bounds__(BLOCK, ##__VA_ARGS__) name(const __grid_constant__ Args a)
#endif

// Defines name_x1 and name_x4 from a template over the floats that a thread handles.
#define PACKED_KERNELS(name, Args)        \
  KERNEL(name##_x1, Args) { name<1>(a); } \
  KERNEL(name##_x4, Args) { name<4>(a); }

// The arguments of a reduction whose first pass leaves `partials` sums in the scratch.
template <class Args>
struct Reduction : Args {
  int64_t partials;
};

template <int N>
struct alignas(4 * N) Pack {
  float v[N];
};

#define EACH_LANE(k) _Pragma("unroll") for (int k = 0; k < N; k++)

template <int N>
__device__ inline Pack<N> load(const float *from) {
  return *reinterpret_cast<const Pack<N> *>(from);
}

template <int N>
__device__ inline Pack<N> load_optional(const float *from, int64_t at) {
  return from ? load<N>(from + at) : Pack<N>{};
}

template <int N>
__device__ inline void store(float *to, Pack<N> pack) {
  *reinterpret_cast<Pack<N> *>(to) = pack;
}

struct Element {
  int64_t at, row, column;
};

// The first element of a flat kernel's thread. Past the end, its row is too.
template <int N>
__device__ inline Element flat_element(int64_t width) {
  const int64_t at = (int64_t(blockIdx.x) * BLOCK + threadIdx.x) * N;
  // A 64-bit division costs several times more.
  const int64_t row = (at | width) >> 32 ? at / width : uint32_t(at) / uint32_t(width);
  return {at, row, at - row * width};
}

struct Rows {
  int64_t first, last;
};

__device__ inline int tile_row() { return threadIdx.x / WARP; }
__device__ inline int64_t tile_column() { return blockIdx.y * WARP + threadIdx.x % WARP; }

// This block's share of the rows, when the blocks along x split them.
__device__ inline Rows share_of(Rows all) {
  const int64_t count = all.last - all.first;
  return {all.first + count * blockIdx.x / gridDim.x, all.first + count * (blockIdx.x + 1) / gridDim.x};
}

// Adds up each column of a tile. Every thread of the block must call it.
__device__ inline float tile_sum(float value) {
  __shared__ float cells[BLOCK];
  cells[threadIdx.x] = value;
  __syncthreads();
  float sum = 0;
  for (int row = 0; row < TILE_ROWS; row++) sum += cells[row * WARP + threadIdx.x % WARP];
  __syncthreads();
  return sum;
}

// Combines a value of every thread, and gives all of them the result.
template <class Combine>
__device__ inline float block_reduce(float value, Combine combine) {
  __shared__ float warps[BLOCK / WARP];
  for (int distance = WARP / 2; distance > 0; distance /= 2) {
    value = combine(value, __shfl_xor_sync(0xffffffffu, value, distance));
  }
  if (threadIdx.x % WARP == 0) warps[threadIdx.x / WARP] = value;
  __syncthreads();
  value = warps[0];
  for (int warp = 1; warp < BLOCK / WARP; warp++) value = combine(value, warps[warp]);
  __syncthreads();
  return value;
}

__device__ inline float block_sum(float value) {
  return block_reduce(value, [](float a, float b) { return a + b; });
}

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
