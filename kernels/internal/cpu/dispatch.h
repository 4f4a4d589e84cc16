// Chooses among the builds of the kernels, one per instruction set, and runs calls.
#pragma once
#include "../call/arguments.h"
#include "pool.h"

typedef struct {
  int64_t kernel;  // position in EACH_KERNEL
  union {
    uint64_t slots[MAX_SLOTS];
#define MEMBER(name) name##_args name;
    EACH_KERNEL(MEMBER)
#undef MEMBER
  } args;
} cpu_call;

typedef void (*path_fn)(pool *p, const cpu_call *call);

typedef struct {
  const char *name;
  path_fn run;
} cpu_path;

#define KERNEL_ID(name) KERNEL_##name,
enum { EACH_KERNEL(KERNEL_ID) };
#undef KERNEL_ID

enum { MAX_PATHS = 5 };

// Fills in the paths that this processor can run, fastest first, and returns their number.
int cpu_paths(cpu_path paths[MAX_PATHS]);
void cpu_run(pool *p, path_fn run, const cpu_call *calls, int64_t count);
