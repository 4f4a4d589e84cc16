// A pool of threads that share numbered tasks.
#pragma once
#include <stdint.h>

typedef struct pool pool;
typedef void (*task_fn)(const void *context, int64_t task);

// Returns null when the threads cannot be started. The caller counts as one of them.
pool *pool_open(int threads, int bf16);
void pool_close(pool *p);
int pool_threads(const pool *p);
// Whether dense products round their operands to bfloat16.
int pool_bf16(const pool *p);

// Runs tasks 0 to count - 1 in any order, and returns when all are done.
void pool_run(pool *p, int64_t count, task_fn run, const void *context);

// Makes the calling thread treat denormal numbers as zero, and returns its earlier mode.
// Adam's moments decay into that range, where some processors are a hundred times slower.
unsigned flush_denormals(void);
void restore_denormals(unsigned mode);
