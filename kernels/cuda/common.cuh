// What the kernels share. All have blocks of BLOCK threads, and most have one of these shapes:
//
//   flat     a thread per element, or per 16 bytes of them where the width allows
//   tiled    WARP columns by TILE_ROWS threads that stride over rows, then add up in order
//   row      ROW_LANES threads for each row, each with up to 8 columns
//   per row  a block per row
//
// No kernel uses atomics, and every sum has a fixed order, so results repeat bit for bit.
#pragma once
#include "../internal/call/launch.h"
#include "instructions.cuh"

constexpr int TILE_ROWS = BLOCK / WARP;
constexpr float LOG2_E = 1.44269504f;

// A kernel takes its arguments as one struct.
// An optional count of blocks on a multiprocessor replaces the compiler's choice.
#define KERNEL(name, Args, ...)                              \
  __device__ __forceinline__ void name##_body(const Args &); \
  ENTRY(name, Args, ##__VA_ARGS__) {                         \
    await_previous_kernel();                                 \
    name##_body(a);                                          \
  }                                                          \
  __device__ __forceinline__ void name##_body(const Args &a)

// A block's place among those of its job.
struct Block {
  int index, count;
};

template <class Args>
struct Jobs : jobs_header {
  Args jobs[(PARAMETER_BYTES - sizeof(jobs_header)) / sizeof(Args)];

  __device__ int mine() const {
    int low = 0, high = count - 1;
    while (low < high) {
      const int middle = (low + high) / 2;
      if (int(blockIdx.x) < ends[middle]) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }
};

// A kernel that does several independent jobs in one launch, by calling `function` with each block's.
#define JOBS_KERNEL(name, Args, function, ...)                                  \
  ENTRY(name, Jobs<Args>, ##__VA_ARGS__) {                                      \
    const int job = a.mine(), first = job > 0 ? a.ends[job - 1] : 0;            \
    await_previous_kernel();                                                    \
    function(a.jobs[job], Block{int(blockIdx.x) - first, a.ends[job] - first}); \
  }

// Defines name_x1 and name_x4 from a template over the floats that a thread handles.
#define PACKED_KERNELS(name, Args)        \
  KERNEL(name##_x1, Args) { name<1>(a); } \
  KERNEL(name##_x4, Args) { name<4>(a); }

// The same with name_x8, for a kernel that may be given bfloat16.
#define TYPED_KERNELS(name, Args, ...)                   \
  KERNEL(name##_x1, Args, ##__VA_ARGS__) { name<1>(a); } \
  KERNEL(name##_x8, Args, ##__VA_ARGS__) { name<8>(a); }

// The arguments of a reduction whose first pass leaves `partials` sums in the scratch.
template <class Args>
struct Reduction : Args {
  int64_t partials;
};

template <int N>
struct alignas(N < 4 ? 4 * N : 16) Pack {
  float v[N];
};

#define UNROLLED(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)
#define EACH_LANE(k) UNROLLED(k, N)

template <class T>
__device__ inline T least(T a, T b) {
  return a < b ? a : b;
}

template <class T>
__device__ inline T most(T a, T b) {
  return a > b ? a : b;
}

__device__ inline int divide_up(int a, int b) { return (a + b - 1) / b; }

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

__device__ inline int block_row() { return threadIdx.x / ROW_LANES; }
__device__ inline int row_lane() { return threadIdx.x % ROW_LANES; }

// A block's share of the rows. By default the blocks along x split them.
__device__ inline Rows share_of(Rows all, Block block = {int(blockIdx.x), int(gridDim.x)}) {
  const int64_t each = uint32_t(all.last - all.first + block.count - 1) / uint32_t(block.count);
  const int64_t first = least(all.first + each * block.index, all.last);
  return {first, least(first + each, all.last)};
}

// A run of rows within one group.
struct GroupRows {
  int group, first, count;
};

// Cuts each group into runs of `size` rows, and returns the one with this number.
__device__ inline GroupRows nth_run(const row_groups &groups, int size, int number) {
  for (int group = 0, start = 0;; start = groups.ends[group++]) {
    const int rows = groups.ends[group] - start, runs = divide_up(rows, size);
    if (number < runs) return {group, start + number * size, least(size, rows - number * size)};
    number -= runs;
  }
}

// Adds up a value over each run of LANES threads. The whole warp must call it.
template <int LANES>
__device__ inline float lanes_sum(float value) {
#pragma unroll
  for (int distance = LANES / 2; distance > 0; distance /= 2)
    value += __shfl_xor_sync(0xffffffffu, value, distance);
  return value;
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
