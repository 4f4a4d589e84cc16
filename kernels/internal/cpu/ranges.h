// Shares out ranges of rows among the threads. The ranges depend on the data's size alone, never on
// the number of threads, so partial sums are the same however many threads run.

// Enough floats to dwarf the cost of claiming a task.
enum { TASK_FLOATS = 8192 };

typedef struct {
  int64_t number, first, last;
} range;

typedef void (*range_fn)(const void *args, range r);

typedef struct {
  range_fn run;
  const void *args;
  int64_t total, step;
} range_job;

static void run_range(const void *context, int64_t task) {
  const range_job *job = context;
  job->run(job->args, (range){task, task * job->step, least(job->total, (task + 1) * job->step)});
}

// Returns the number of ranges.
static int64_t each_range(pool *p, int64_t total, int64_t step, range_fn run, const void *args) {
  int64_t count = divide_up(total, step);
  pool_run(p, count, run_range, &(range_job){run, args, total, step});
  return count;
}

static int64_t rows_per_task(int64_t width) { return divide_up(TASK_FLOATS, most(width, 1)); }
