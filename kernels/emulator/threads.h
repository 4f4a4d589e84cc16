// Lets a C++ compiler build CUDA kernels. Each thread of a block runs as a fiber, one at a
// time, and gives way only at a barrier or a shuffle.
#pragma once
#include <math.h>
#include <stdint.h>
#include <string.h>

#include <functional>
#include <map>
#include <string>

struct Index {
  unsigned x, y, z;
};
extern Index threadIdx, blockIdx, blockDim, gridDim;

#define __device__
// Blocks run one after another, so a static serves as shared memory.
#define __shared__ static

void __syncthreads();
float __shfl_xor_sync(unsigned mask, float value, int distance);

struct Kernel {
  size_t parameter_bytes;
  unsigned most_threads;
  void (*run)(const void *parameter);
};

std::map<std::string, Kernel> &kernels();

#define KERNEL(name, Args, ...)                                                                             \
  static void name(const Args &a);                                                                          \
  static const Kernel &name##_entry =                                                                       \
      kernels()[#name] = {sizeof(Args), BLOCK, [](const void *a) { name(*static_cast<const Args *>(a)); }}; \
  static void name(const Args &a)

// Runs a whole grid. TANTO_EMULATOR_ORDER=reverse starts from the last block and thread:
// a missing barrier often shows in one order only.
void run_grid(Index grid, unsigned threads, const std::function<void()> &kernel);
