// Linear layers and their gradients: products dealt to threads, with fused epilogues.

// A multiple of every TILE_ROWS; so many rows of A and of C fit the second-level cache.
enum { BLOCK_ROWS = 240 };

static range group_rows(const row_groups *groups, int64_t group) {
  return (range){group, group ? groups->ends[group - 1] : 0, groups->ends[group]};
}

// Part `number` of `parts` nearly equal parts of r, cut at multiples of `unit`.
static range part_of(range r, int64_t unit, int64_t number, int64_t parts) {
  int64_t units = divide_up(r.last - r.first, unit);
  return (range){number, r.first + units * number / parts * unit,
                 least(r.last, r.first + units * (number + 1) / parts * unit)};
}

// Columns are split only as far as it takes to give every thread a few tasks.
static int64_t column_parts(pool *p, int64_t blocks, int64_t width) {
  if (pool_threads(p) == 1) return 1;
  return least(divide_up(4 * pool_threads(p), blocks), divide_up(width, TILE_WIDTH));
}

static int64_t row_blocks(range rows) { return divide_up(rows.last - rows.first, BLOCK_ROWS); }

typedef struct {
  const void *args;
  int64_t column_parts, bf16;
} product_job;

static void linear_task(const void *context, int64_t task) {
  const product_job *job = context;
  const linear_args a = *(const linear_args *)job->args;
  int64_t block = task / job->column_parts;
  range group = group_rows(&a.groups, 0);
  for (; block >= row_blocks(group); group = group_rows(&a.groups, group.number + 1))
    block -= row_blocks(group);
  const range rows = part_of(group, TILE_ROWS, block, row_blocks(group));
  const range columns =
      part_of((range){0, 0, a.width}, TILE_WIDTH, task % job->column_parts, job->column_parts);

  const float *w = a.w + group.number * a.depth * a.width;
  strided b = a.transposed ? (strided){w, 1, a.depth} : (strided){w, a.width, 1};
  multiply_block((product){.a = {a.x, a.depth, 1},
                           .b = b,
                           .base = a.base,
                           .c = a.out,
                           .depth = a.depth,
                           .width = a.width,
                           .bf16 = job->bf16},
                 rows, columns);
  if (!a.bias && a.activation == ACTIVATION_NONE) return;
  for (int64_t row = rows.first; row < rows.last; row++) {
    float *out = a.out + row * a.width;
    const vec scale = splat(a.scale ? a.scale[row] : 1);
    EACH_VECTOR(c, n, columns.first, columns.last, {
      vec bias = load_optional(a.bias, group.number * a.width + c, n);
      vec sum = multiply_add(scale, bias, load(out + c, n));
      store(out + c,
            a.activated ? sum * slope(load(a.activated + row * a.width + c, n), a.activation)
                        : activate(sum, a.activation),
            n);
    });
  }
}

static void linear(pool *p, const linear_args *a) {
  int64_t blocks = 0;
  for (int64_t g = 0; g < a->groups.count; g++) blocks += row_blocks(group_rows(&a->groups, g));
  if (blocks == 0) return;
  product_job job = {a, column_parts(p, blocks, a->width), pool_bf16(p)};
  pool_run(p, blocks * job.column_parts, linear_task, &job);
}

static void linear_grad_task(const void *context, int64_t task) {
  const product_job *job = context;
  const linear_grad_args a = *(const linear_grad_args *)job->args;
  const range group = group_rows(&a.groups, task / job->column_parts);
  const range columns =
      part_of((range){0, 0, a.width}, TILE_WIDTH, task % job->column_parts, job->column_parts);
  const int64_t weights = group.number * a.depth * a.width, biases = group.number * a.width;
  product m = {.a = {a.x + group.first * a.depth, 1, a.depth},
               .b = {a.dy + group.first * a.width, a.width, 1},
               .base = a.dw_base ? a.dw_base + weights : NULL,
               .c = a.dw + weights,
               .depth = group.last - group.first,
               .width = a.width,
               .bf16 = job->bf16};
  if (a.dbias) {
    m.sums = a.dbias + biases;
    m.scale = a.scale ? a.scale + group.first : NULL;
    EACH_VECTOR(c, n, columns.first, columns.last,
                { store(m.sums + c, load_optional(a.dbias_base, biases + c, n), n); });
  }
  for (int64_t row = 0; row < a.depth; row += MOST_ROWS, m.sums = NULL) {
    multiply_block(m, (range){0, row, least(row + MOST_ROWS, a.depth)}, columns);
  }
}

static void linear_grad(pool *p, const linear_grad_args *a) {
  product_job job = {a, column_parts(p, a->groups.count, a->width), pool_bf16(p)};
  pool_run(p, a->groups.count * job.column_parts, linear_grad_task, &job);
}
