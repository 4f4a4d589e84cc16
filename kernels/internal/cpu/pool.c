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
#else
static unsigned flush_denormals(void) { return 0; }
void pool_leave(unsigned mode) { (void)mode; }
static void pause_briefly(void) { __asm__ volatile("" ::: "memory"); }
#endif

// Kernels follow each other within microseconds, so an idle worker spins, then yields
// its core to whoever needs it, and only then sleeps.
enum { SPINS = 200, YIELDS = 400 };

struct pool {
  task_fn run;
  const void *context;
  int64_t count, jobs;
  char *workspaces;
  float *shared;
  atomic_int joined;
  atomic_llong unclaimed, unfinished;
  atomic_int sleepers, closing;
  pthread_mutex_t lock;
  pthread_cond_t wake;
  int workers, bf16;
  pthread_t worker[];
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

// The job is read only after a claim: it cannot change while one of its tasks is open.
static int run_one(pool *p) {
  long long left = atomic_load(&p->unclaimed);
  while (left > 0) {
    if (atomic_compare_exchange_weak(&p->unclaimed, &left, left - 1)) {
      p->run(p->context, p->count - left);
      atomic_fetch_sub(&p->unfinished, 1);
      return 1;
    }
  }
  return 0;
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
  if (atomic_load(&p->unclaimed) == 0 && !atomic_load(&p->closing)) pthread_cond_wait(&p->wake, &p->lock);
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
  workspace = p->workspaces + (size_t)(1 + atomic_fetch_add(&p->joined, 1)) * WORKSPACE_BYTES;
  for (int idle = 0; !atomic_load(&p->closing);) {
    if (run_one(p)) {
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
  pool *p = calloc(1, sizeof(pool) + threads * sizeof(pthread_t));
  if (!p) return NULL;
  p->bf16 = bf16;
  pthread_mutex_init(&p->lock, NULL);
  pthread_cond_init(&p->wake, NULL);
  p->workspaces = cpu_alloc((size_t)threads * WORKSPACE_BYTES);
  p->shared = cpu_alloc(SHARED_FLOATS * sizeof(float));
  if (p->workspaces && p->shared) {
    memset(p->workspaces, 0, (size_t)threads * WORKSPACE_BYTES);
    while (p->workers < threads - 1 && !pthread_create(&p->worker[p->workers], NULL, work, p)) p->workers++;
    if (p->workers == threads - 1) return p;
  }
  pool_close(p);
  return NULL;
}

void pool_close(pool *p) {
  atomic_store(&p->closing, 1);
  wake_all(p);
  for (int i = 0; i < p->workers; i++) pthread_join(p->worker[i], NULL);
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

int pool_threads(const pool *p) { return p->workers + 1; }

void pool_run(pool *p, int64_t count, task_fn run, const void *context) {
  p->jobs++;
  if (count <= 1 || p->workers == 0) {
    for (int64_t task = 0; task < count; task++) run(context, task);
    return;
  }
  p->run = run;
  p->context = context;
  p->count = count;
  atomic_store(&p->unfinished, count);
  atomic_store(&p->unclaimed, count);
  if (atomic_load(&p->sleepers) > 0) wake_all(p);
  while (run_one(p)) continue;
  for (int idle = 0; atomic_load(&p->unfinished) > 0; idle += idle < SPINS) back_off(idle);
}
