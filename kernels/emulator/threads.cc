#include "threads.h"

#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

#include <vector>

Index threadIdx, blockIdx, blockDim, gridDim;

std::map<std::string, Kernel> &kernels() {
  static std::map<std::string, Kernel> all;
  return all;
}

namespace {

constexpr unsigned LANES = 32, MOST_THREADS = 1024;
constexpr size_t STACK_BYTES = 64 << 10;

enum State { RUNNABLE, AT_BARRIER, AT_SHUFFLE, DONE };

struct Thread {
  State state;
  ucontext_t context;
  float offered, shuffled;
  int distance;
};

Thread threads[MOST_THREADS];
ucontext_t scheduler;
std::vector<char> stacks(MOST_THREADS *STACK_BYTES);
const std::function<void()> *body;
bool reversed;
unsigned started;

[[noreturn]] void fail(const char *why) {
  fprintf(stderr, "emulator: block (%u, %u, %u): %s\n", blockIdx.x, blockIdx.y, blockIdx.z, why);
  abort();
}

unsigned in_order(unsigned i, unsigned count) { return reversed ? count - 1 - i : i; }

// A fiber whose thread ends takes on the next new one, so kernels without barriers never switch.
void run_new_threads() {
  while (started < blockDim.x) {
    const unsigned self = threadIdx.x = in_order(started++, blockDim.x);
    (*body)();
    threads[self].state = DONE;
  }
}

void wait_at(State state) {
  Thread &self = threads[threadIdx.x];
  self.state = state;
  swapcontext(&self.context, &scheduler);
}

unsigned count_in(State state, unsigned first, unsigned last) {
  unsigned count = 0;
  for (unsigned i = first; i < last; i++) count += threads[i].state == state;
  return count;
}

// Runs a warp as far as its next barrier before the next warp moves, as hardware may.
void run_warp(unsigned first) {
  for (;;) {
    for (unsigned lane = 0; lane < LANES; lane++) {
      threadIdx.x = first + in_order(lane, LANES);
      if (threads[threadIdx.x].state == RUNNABLE) swapcontext(&scheduler, &threads[threadIdx.x].context);
    }
    const unsigned shuffling = count_in(AT_SHUFFLE, first, first + LANES);
    if (shuffling == 0) return;
    if (shuffling != LANES) fail("some lanes of a warp miss a shuffle");
    for (unsigned i = first; i < first + LANES; i++) {
      threads[i].shuffled = threads[i ^ threads[i].distance].offered;
      threads[i].state = RUNNABLE;
    }
  }
}

void run_block() {
  const unsigned count = blockDim.x;
  started = 0;
  for (unsigned fiber = 0; started < count; fiber++) {
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = {&stacks[fiber * STACK_BYTES], 0, STACK_BYTES};
    context.uc_link = &scheduler;
    makecontext(&context, run_new_threads, 0);
    swapcontext(&scheduler, &context);
  }
  for (;;) {
    for (unsigned warp = 0; warp < count / LANES; warp++) run_warp(in_order(warp, count / LANES) * LANES);
    const unsigned waiting = count_in(AT_BARRIER, 0, count);
    if (waiting == 0) return;
    if (waiting != count) fail("some threads miss a barrier");
    for (unsigned i = 0; i < count; i++) threads[i].state = RUNNABLE;
  }
}

}  // namespace

void __syncthreads() { wait_at(AT_BARRIER); }

float __shfl_xor_sync(unsigned mask, float value, int distance) {
  if (mask != 0xffffffffu || distance < 0 || distance >= int(LANES))
    fail("only whole-warp shuffles are emulated");
  Thread &self = threads[threadIdx.x];
  self.offered = value;
  self.distance = distance;
  wait_at(AT_SHUFFLE);
  return self.shuffled;
}

void run_grid(Index grid, unsigned count, const std::function<void()> &kernel) {
  if (count % LANES != 0) fail("only whole warps are emulated");
  const char *order = getenv("TANTO_EMULATOR_ORDER");
  reversed = order && strcmp(order, "reverse") == 0;
  body = &kernel;
  gridDim = grid;
  blockDim = {count, 1, 1};
  for (unsigned z = 0; z < grid.z; z++) {
    for (unsigned y = 0; y < grid.y; y++) {
      for (unsigned x = 0; x < grid.x; x++) {
        blockIdx = {in_order(x, grid.x), in_order(y, grid.y), in_order(z, grid.z)};
        run_block();
      }
    }
  }
}
