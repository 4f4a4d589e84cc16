#include "dispatch.h"

void run_avx512_bf16(pool *, const cpu_call *);
void run_avx512(pool *, const cpu_call *);
void run_avx2(pool *, const cpu_call *);
void run_neon(pool *, const cpu_call *);
void run_portable(pool *, const cpu_call *);
void run_widelanes(pool *, const cpu_call *);

int cpu_paths(cpu_path paths[MAX_PATHS]) {
  int count = 0;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")) {
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512bf16"))
      paths[count++] = (cpu_path){"avx512-bf16", run_avx512_bf16};
    paths[count++] = (cpu_path){"avx512", run_avx512};
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    paths[count++] = (cpu_path){"avx2", run_avx2};
#elif defined(__aarch64__)
  // Every arm64 processor that runs Go has NEON.
  paths[count++] = (cpu_path){"neon", run_neon};
#endif
  paths[count++] = (cpu_path){"portable", run_portable};
#ifdef WIDE_LANES
  paths[count++] = (cpu_path){"avx512-emulated", run_widelanes};
#endif
  return count;
}

void cpu_run(pool *p, path_fn run, const cpu_call *calls, int64_t count) {
  unsigned mode = pool_enter(p);
  for (int64_t i = 0; i < count; i++) run(p, &calls[i]);
  pool_leave(mode);
}
