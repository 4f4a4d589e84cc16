// A pool of threads that share numbered tasks.
#pragma once
#include <stddef.h>
#include <stdint.h>

typedef struct pool pool;
typedef void (*task_fn)(const void *context, int64_t task);

// Returns null when the threads or their memory cannot be had. The caller counts as one of them.
pool *pool_open(int threads, int bf16);
void pool_close(pool *p);
int pool_threads(const pool *p);
// Whether dense products round their operands to bfloat16.
int pool_bf16(const pool *p);

// Memory that kernels borrow: a workspace for each thread, which starts as zeros, and
// SHARED_FLOATS for all of them. Pages that no kernel touches cost nothing.
enum { WORKSPACE_BYTES = 548 << 10, SHARED_FLOATS = 4 << 20 };
void *pool_workspace(void);
float *pool_shared(pool *p);

// A number that differs for every call of pool_run, and is never 0 during one.
int64_t pool_job(const pool *p);

// Runs tasks 0 to count - 1 in any order, and returns when all are done.
void pool_run(pool *p, int64_t count, task_fn run, const void *context);

// Returns memory for free(), or null.
void *cpu_alloc(size_t bytes);

// The calling thread joins the pool between these two. It too then treats denormal numbers as
// zero: Adam's moments decay into that range, where some processors are a hundred times slower.
unsigned pool_enter(pool *p);
void pool_leave(unsigned entered);
