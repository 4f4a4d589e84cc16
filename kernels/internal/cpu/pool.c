#include "pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __x86_64__
#include <xmmintrin.h>
static unsigned flush_denormals(void) {
  unsigned mode = _mm_getcsr();
  _mm_setcsr(mode | 0x8040);
  return mode;
}
void pool_leave(unsigned mode) { _mm_setcsr(mode); }
static void pause_briefly(void) { _mm_pause(); }
#elif defined(__aarch64__)
// This bit of the floating-point control register flushes both operands and results.
enum { FLUSH_TO_ZERO = 1 << 24 };
static void set_float_mode(uint64_t mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode)); }
static unsigned flush_denormals(void) {
  uint64_t mode;
  __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
  set_float_mode(mode | FLUSH_TO_ZERO);
  return mode;
}
void pool_leave(unsigned mode) { set_float_mode(mode); }
static void pause_briefly(void) { __asm__ volatile("yield"); }
#else
static unsigned flush_denormals(void) { return 0; }
void pool_leave(unsigned mode) { (void)mode; }
static void pause_briefly(void) { __asm__ volatile("" ::: "memory"); }
#endif

// Kernels follow each other within microseconds, so an idle worker spins, then yields
// its core to whoever needs it, and only then sleeps.
enum { SPINS = 200, YIELDS = 400 };

// A thread's run of consecutive tasks, on a cache line of its own. Taking them in order keeps
// a thread on the same rows from kernel to kernel, and on the same packed weights.
typedef struct {
  atomic_llong unclaimed;
  int64_t end;
  pthread_t thread;
  char rest_of_line[104];
} share;

struct pool {
  task_fn run;
  const void *context;
  int64_t jobs;
  char *workspaces;
  float *shared;
  atomic_llong unfinished;
  atomic_int joined, sleepers, closing;
  pthread_mutex_t lock;
  pthread_cond_t wake;
  int threads, started, bf16;
  share shares[];
};

static _Thread_local void *workspace;

// Gathers jump about large buffers, where huge pages spare most address translations.
void *cpu_alloc(size_t bytes) {
  const size_t huge_page = 2 << 20;
  void *memory;
  if (posix_memalign(&memory, bytes < huge_page ? 256 : huge_page, bytes)) return NULL;
#ifdef MADV_HUGEPAGE
  if (bytes >= huge_page) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

// Runs the thread's own tasks, then those that others have not reached, and says whether there
// were any. The job is read only after a claim: it cannot change while one of its tasks is open.
static int run_tasks(pool *p, int self) {
  int64_t done = 0;
  for (int i = 0; i < p->threads; i++) {
    share *from = &p->shares[(self + i) % p->threads];
    for (long long left = atomic_load(&from->unclaimed); left > 0;) {
      if (!atomic_compare_exchange_weak(&from->unclaimed, &left, left - 1)) continue;
      p->run(p->context, from->end - left--);
      done++;
    }
  }
  if (done > 0) atomic_fetch_sub(&p->unfinished, done);
  return done > 0;
}

static void back_off(int idle) {
  if (idle < SPINS) {
    pause_briefly();
  } else {
    sched_yield();
  }
}

static void sleep_until_work(pool *p) {
  pthread_mutex_lock(&p->lock);
  atomic_fetch_add(&p->sleepers, 1);
  if (atomic_load(&p->unfinished) == 0 && !atomic_load(&p->closing)) pthread_cond_wait(&p->wake, &p->lock);
  atomic_fetch_sub(&p->sleepers, 1);
  pthread_mutex_unlock(&p->lock);
}

static void wake_all(pool *p) {
  pthread_mutex_lock(&p->lock);
  pthread_cond_broadcast(&p->wake);
  pthread_mutex_unlock(&p->lock);
}

static void *work(void *argument) {
  pool *p = argument;
  flush_denormals();
  const int self = 1 + atomic_fetch_add(&p->joined, 1);
  workspace = p->workspaces + (size_t)self * WORKSPACE_BYTES;
  for (int idle = 0; !atomic_load(&p->closing);) {
    if (run_tasks(p, self)) {
      idle = 0;
    } else if (idle < SPINS + YIELDS) {
      back_off(idle++);
    } else {
      sleep_until_work(p);
      idle = 0;
    }
  }
  return NULL;
}

pool *pool_open(int threads, int bf16) {
  pool *p = calloc(1, sizeof(pool) + threads * sizeof(share));
  if (!p) return NULL;
  p->threads = threads;
  p->bf16 = bf16;
  pthread_mutex_init(&p->lock, NULL);
  pthread_cond_init(&p->wake, NULL);
  p->workspaces = cpu_alloc((size_t)threads * WORKSPACE_BYTES);
  p->shared = cpu_alloc(SHARED_FLOATS * sizeof(float));
  if (p->workspaces && p->shared) {
    memset(p->workspaces, 0, (size_t)threads * WORKSPACE_BYTES);
    while (p->started < threads - 1 && !pthread_create(&p->shares[p->started + 1].thread, NULL, work, p))
      p->started++;
    if (p->started == threads - 1) return p;
  }
  pool_close(p);
  return NULL;
}

void pool_close(pool *p) {
  atomic_store(&p->closing, 1);
  wake_all(p);
  for (int i = 1; i <= p->started; i++) pthread_join(p->shares[i].thread, NULL);
  pthread_cond_destroy(&p->wake);
  pthread_mutex_destroy(&p->lock);
  free(p->workspaces);
  free(p->shared);
  free(p);
}

unsigned pool_enter(pool *p) {
  workspace = p->workspaces;
  return flush_denormals();
}

void *pool_workspace(void) { return workspace; }
float *pool_shared(pool *p) { return p->shared; }
int64_t pool_job(const pool *p) { return p->jobs; }
int pool_bf16(const pool *p) { return p->bf16; }

int pool_threads(const pool *p) { return p->threads; }

void pool_run(pool *p, int64_t count, task_fn run, const void *context) {
  p->jobs++;
  if (count <= 1 || p->threads == 1) {
    for (int64_t task = 0; task < count; task++) run(context, task);
    return;
  }
  p->run = run;
  p->context = context;
  atomic_store(&p->unfinished, count);
  for (int i = 0; i < p->threads; i++) {
    p->shares[i].end = count * (i + 1) / p->threads;
    atomic_store(&p->shares[i].unclaimed, p->shares[i].end - count * i / p->threads);
  }
  if (atomic_load(&p->sleepers) > 0) wake_all(p);
  run_tasks(p, 0);
  for (int idle = 0; atomic_load(&p->unfinished) > 0; idle += idle < SPINS) back_off(idle);
}
