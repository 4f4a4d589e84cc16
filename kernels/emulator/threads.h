// Lets a C++ compiler build CUDA kernels. Each thread of a block runs as a fiber, one at a
// time, and gives way only at a barrier or at an instruction of the whole warp.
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
#define __forceinline__ inline
// Blocks run one after another, so a static serves as shared memory.
#define __shared__ static

constexpr unsigned WARP_LANES = 32;

void __syncthreads();

// Waits for the warp's other lanes, and then runs the instruction once on the operands of all of them.
using WarpInstruction = void (*)(void *const operands[WARP_LANES]);
void with_whole_warp(WarpInstruction instruction, void *operands);

// It starts as NaN in every block, and ends at an unmapped page.
char *dynamic_shared();

[[noreturn]] void fail_in_kernel(const char *why);

struct Kernel {
  const char *name;
  size_t parameter_bytes;
  unsigned most_threads;
  void (*run)(const void *parameter);
  unsigned most_shared_bytes = 48 << 10;
};

std::map<std::string, Kernel> &kernels();

#define ENTRY(name, Args, ...)                                                                 \
  static void name(const Args &a);                                                             \
  static const Kernel &name##_entry = kernels()[#name] = {                                     \
      #name, sizeof(Args), BLOCK, [](const void *a) { name(*static_cast<const Args *>(a)); }}; \
  static void name(const Args &a)

// The most that any GPU from sm_80 on gives a block.
constexpr unsigned MOST_SHARED_BYTES = 99 << 10;

// Runs a whole grid. TANTO_EMULATOR_ORDER=reverse starts from the last block and thread:
// a missing barrier often shows in one order only.
void run_grid(Index grid, unsigned threads, unsigned shared_bytes, const std::function<void()> &kernel);
