#include "threads.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include <vector>

Index threadIdx, blockIdx, blockDim, gridDim;

std::map<std::string, Kernel> &kernels() {
  static std::map<std::string, Kernel> all;
  return all;
}

// Saves the x86-64 registers that a call must keep, and goes on from another stack. swapcontext would add a
// system call to each switch, and a tensor-core kernel makes millions.
extern "C" void switch_stack(void **from, void *to);
asm(R"(.pushsection .text
switch_stack:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  pop %rax
  jmp *%rax
.popsection)");

namespace {

constexpr unsigned MOST_THREADS = 1024, SAVED_REGISTERS = 6, PAGE = 4096;
// An odd number of cache lines keeps the fibers' stacks out of each other's sets.
constexpr size_t STACK_WORDS = 8 * 1025;

enum State { RUNNABLE, AT_BARRIER, AT_WARP_INSTRUCTION, DONE };

struct Thread {
  State state;
  void *stack;
  WarpInstruction instruction;
};

Thread threads[MOST_THREADS];
void *operands_of[MOST_THREADS];
void *scheduler;
std::vector<void *> stacks(MOST_THREADS *STACK_WORDS);
const std::function<void()> *body;
bool reversed;
unsigned started;
char *shared;

unsigned in_order(unsigned i, unsigned count) { return reversed ? count - 1 - i : i; }

// A fiber whose thread ends takes on the next new one, so kernels without barriers never switch.
void run_new_threads() {
  while (started < blockDim.x) {
    const unsigned self = threadIdx.x = in_order(started++, blockDim.x);
    (*body)();
    threads[self].state = DONE;
  }
  void *finished;
  switch_stack(&finished, scheduler);
}

void wait_at(State state) {
  Thread &self = threads[threadIdx.x];
  self.state = state;
  switch_stack(&self.stack, scheduler);
}

unsigned count_in(State state, unsigned first, unsigned last) {
  unsigned count = 0;
  for (unsigned i = first; i < last; i++) count += threads[i].state == state;
  return count;
}

// Runs a warp as far as its next barrier before the next warp moves, as hardware may.
void run_warp(unsigned first) {
  for (;;) {
    for (unsigned lane = 0; lane < WARP_LANES; lane++) {
      threadIdx.x = first + in_order(lane, WARP_LANES);
      if (threads[threadIdx.x].state == RUNNABLE) switch_stack(&scheduler, threads[threadIdx.x].stack);
    }
    if (count_in(AT_WARP_INSTRUCTION, first, first + WARP_LANES) == 0) return;
    for (unsigned i = first; i < first + WARP_LANES; i++) {
      if (threads[i].state != AT_WARP_INSTRUCTION || threads[i].instruction != threads[first].instruction)
        fail_in_kernel("some lanes of a warp miss an instruction that needs all of them");
      threads[i].state = RUNNABLE;
    }
    threads[first].instruction(operands_of + first);
  }
}

void run_block() {
  const unsigned count = blockDim.x;
  started = 0;
  for (unsigned fiber = 1; started < count; fiber++) {
    // A function expects the stack as a call leaves it: one word under a 16-byte boundary.
    void **entry = stacks.data() + fiber * STACK_WORDS - 2;
    *entry = reinterpret_cast<void *>(run_new_threads);
    switch_stack(&scheduler, entry - SAVED_REGISTERS);
  }
  for (const unsigned warps = count / WARP_LANES;;) {
    for (unsigned warp = 0; warp < warps; warp++) run_warp(in_order(warp, warps) * WARP_LANES);
    const unsigned waiting = count_in(AT_BARRIER, 0, count);
    if (waiting == 0) return;
    if (waiting != count) fail_in_kernel("some threads miss a barrier");
    for (unsigned i = 0; i < count; i++) threads[i].state = RUNNABLE;
  }
}

char *end_of_shared_memory() {
  constexpr size_t BYTES = (MOST_SHARED_BYTES + PAGE - 1) / PAGE * PAGE;
  char *start =
      static_cast<char *>(mmap(nullptr, BYTES + PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(start, BYTES, PROT_READ | PROT_WRITE);
  return start + BYTES;
}

}  // namespace

void fail_in_kernel(const char *why) {
  fprintf(stderr, "emulator: block (%u, %u, %u): %s\n", blockIdx.x, blockIdx.y, blockIdx.z, why);
  abort();
}

void __syncthreads() { wait_at(AT_BARRIER); }

void with_whole_warp(WarpInstruction instruction, void *operands) {
  threads[threadIdx.x].instruction = instruction;
  operands_of[threadIdx.x] = operands;
  wait_at(AT_WARP_INSTRUCTION);
}

char *dynamic_shared() { return shared; }

void run_grid(Index grid, unsigned count, unsigned shared_bytes, const std::function<void()> &kernel) {
  if (count % WARP_LANES != 0) fail_in_kernel("only whole warps are emulated");
  const char *order = getenv("TANTO_EMULATOR_ORDER");
  reversed = order && strcmp(order, "reverse") == 0;
  static char *const shared_end = end_of_shared_memory();
  shared = shared_end - (shared_bytes + 15) / 16 * 16;
  body = &kernel;
  gridDim = grid;
  blockDim = {count, 1, 1};
  for (unsigned z = 0; z < grid.z; z++) {
    for (unsigned y = 0; y < grid.y; y++) {
      for (unsigned x = 0; x < grid.x; x++) {
        blockIdx = {in_order(x, grid.x), in_order(y, grid.y), in_order(z, grid.z)};
        memset(shared, 0xff, shared_bytes);
        run_block();
      }
    }
  }
}
