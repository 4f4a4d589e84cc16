// A linear layer: blocks of rows shared among threads, each tile finished while it is in the cache.

// A multiple of every TILE_ROWS.
enum { BLOCK_ROWS = 96 };

static range group_rows(const row_groups *groups, int64_t group) {
  return (range){group, group ? groups->ends[group - 1] : 0, groups->ends[group]};
}

static int64_t all_rows(const row_groups *groups) { return groups->ends[groups->count - 1]; }

// Groups are cut into blocks of `size` rows. Even an empty one has `fewest` blocks.
typedef struct {
  const row_groups *groups;
  int64_t size, fewest;
} blocking;

static int64_t blocks_in(blocking b, int64_t group) {
  const range rows = group_rows(b.groups, group);
  return most(b.fewest, divide_up(rows.last - rows.first, b.size));
}

static int64_t blocks_before(blocking b, int64_t group) {
  return group == 0 ? 0 : blocks_before(b, group - 1) + blocks_in(b, group - 1);
}

// The rows of a block; their number is the group's.
static range block_rows(blocking b, int64_t block) {
  int64_t group = 0;
  for (; block >= blocks_in(b, group); group++) block -= blocks_in(b, group);
  const range all = group_rows(b.groups, group);
  return (range){group, all.first + block * b.size, least(all.last, all.first + (block + 1) * b.size)};
}

// A task is a block's rows and some of its columns: a slab's at most, and fewer where it
// takes that to give every thread work. The cut of the columns changes no result.
typedef struct {
  pool *pool;
  const void *args;
  blocking blocking;
  int64_t blocks, columns, width;
} product_job;

static product_job split_product(pool *p, const void *args, blocking b, int64_t width) {
  const int64_t blocks = blocks_before(b, b.groups->count);
  const int64_t parts = divide_up(pool_threads(p) == 1 ? 1 : 2 * pool_threads(p), most(blocks, 1));
  return (product_job){
      p, args, b, blocks, least(SLAB_WIDTH, divide_up(width, parts * TILE_WIDTH) * TILE_WIDTH), width};
}

static int64_t task_count(const product_job *job) {
  return job->blocks * divide_up(job->width, job->columns);
}

static range task_columns(const product_job *job, int64_t task) {
  const int64_t first = task / job->blocks * job->columns;
  return (range){task / job->blocks, first, least(job->width, first + job->columns)};
}

INLINE void finish_rows(linear_args a, range rows, range columns, int64_t activation) {
  const float *bias = a.bias ? a.bias + rows.number * a.width : NULL;
  for (int64_t row = rows.first, at = row * a.width; row < rows.last; row++, at += a.width) {
    const vec scale = splat(a.scale ? a.scale[row] : 1);
    if (a.activated) {
      EACH_VECTOR(c, n, at + columns.first, at + columns.last,
                  { store(a.out + c, load(a.out + c, n) * slope(load(a.activated + c, n), activation), n); });
    } else {
      EACH_VECTOR(c, n, columns.first, columns.last, {
        vec sum = multiply_add(scale, load_optional(bias, c, n), load(a.out + at + c, n));
        store(a.out + at + c, activate(sum, activation), n);
      });
    }
  }
}

static void finish(const linear_args *a, range rows, range columns) {
  if (a->activation == ACTIVATION_TANH) {
    finish_rows(*a, rows, columns, ACTIVATION_TANH);
  } else if (a->activation == ACTIVATION_ELU) {
    finish_rows(*a, rows, columns, ACTIVATION_ELU);
  } else if (a->activation == ACTIVATION_RELU) {
    finish_rows(*a, rows, columns, ACTIVATION_RELU);
  } else if (a->bias) {
    finish_rows(*a, rows, columns, ACTIVATION_NONE);
  }
}

// The number of a task's columns that reach the diagonal, for the rows before `end`, in whole tiles.
static int64_t lower_width(const linear_args *a, int64_t group, int64_t end, range columns) {
  const int64_t reach = divide_up(end - group * a->width, TILE_WIDTH) * TILE_WIDTH;
  return least(columns.last, reach) - columns.first;
}

// Fills the upper triangle of one group's symmetric result from the lower.
static void mirror_task(const void *args, int64_t group) {
  const int64_t size = ((const linear_args *)args)->width;
  float *matrix = ((const linear_args *)args)->out + group * size * size;
  // A strip of columns at a time, so that the rows being written stay in the cache.
  for (int64_t left = 0; left < size; left += LINE_FLOATS / 2) {
    for (int64_t row = left + 1; row < size; row++) {
      const int64_t right = least(row, left + LINE_FLOATS / 2);
      for (int64_t column = left; column < right; column++)
        matrix[column * size + row] = matrix[row * size + column];
    }
  }
}

static void linear_task(const void *context, int64_t task) {
  const product_job *job = context;
  const linear_args *a = job->args;
  const range rows = block_rows(job->blocking, task % job->blocks), columns = task_columns(job, task);
  const float *w = a->w + rows.number * a->depth * a->width;
  float paired[TILE_ROWS * SLAB_DEPTH / 2] __attribute__((aligned(64)));
  slab *packed = pool_workspace();
  for (int64_t k = 0; k < a->depth; k += SLAB_DEPTH) {
    const float *start = k == 0 ? a->base : a->out;
    slab_product m = {.panels = packed->panels,
                      .start = start ? start + columns.first : NULL,
                      .c = a->out + columns.first,
                      .depth = least(SLAB_DEPTH, a->depth - k),
                      .width = columns.last - columns.first,
                      .stride = a->width,
                      .bf16 = pool_bf16(job->pool)};
    const float *b = w + (a->transposed ? columns.first * a->depth + k : k * a->width + columns.first);
    if (packed->job != pool_job(job->pool) || packed->source != b) {
      pack_slab(packed->panels, b, a->transposed ? a->depth : a->width, a->transposed, m.depth, m.width,
                m.bf16);
      packed->job = pool_job(job->pool);
      packed->source = b;
    }
    // Whole rows are fetched ahead, which is a waste unless this task uses all of them.
    const int streaming = m.depth == a->depth && m.width == a->width;
    lookahead ahead = {
        .lines = divide_up(TILE_ROWS * most(m.depth, m.width), divide_up(m.width, TILE_WIDTH) * LINE_FLOATS)};
    for (int64_t row = rows.first; row < rows.last; row += TILE_ROWS) {
      const int64_t next = least(row + TILE_ROWS, rows.last),
                    after = streaming ? least(next + TILE_ROWS, all_rows(&a->groups)) : 0;
      ahead.streams[0] = upcoming_rows(a->x, a->depth, next, after);
      ahead.streams[1] = upcoming_rows(a->out, a->width, next, after);
      ahead.streams[2] = upcoming_rows(a->activated ? a->activated : a->base, a->width, next, after);
      if (a->transposed == TRANSPOSED_SYMMETRIC) m.width = lower_width(a, rows.number, next, columns);
      const strided x = {a->x + row * a->depth + k, a->depth, 1};
      multiply_rows(&m, m.bf16 ? pair_along_rows(paired, x, next - row, m.depth) : x, row, next - row,
                    &ahead);
      if (k + m.depth == a->depth) finish(a, (range){rows.number, row, next}, columns);
    }
  }
}

static void linear(pool *p, const linear_args *a) {
  const product_job job = split_product(p, a, (blocking){&a->groups, BLOCK_ROWS, 0}, a->width);
  pool_run(p, task_count(&job), linear_task, &job);
  if (a->transposed == TRANSPOSED_SYMMETRIC) pool_run(p, a->groups.count, mirror_task, a);
}
