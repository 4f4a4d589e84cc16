// A linear layer's gradients for its weights and bias: small results, summed over many rows.
//
// Each block of rows gives a partial result. A group's first block writes the real one, and
// the others, kept in shared memory, are added to it in order. The blocks depend on the
// sizes alone, so the bits do not depend on the threads.

enum { CHUNK_ROWS = 128, FEWEST_BLOCK_ROWS = 256, MOST_BLOCKS = 32 };

// A partial result is the weights' rows, then the bias.
static int64_t partial_floats(const linear_grad_args *a) { return (a->depth + 1) * a->width; }

static float *partial_of(const product_job *job, int64_t group, int64_t block) {
  return pool_shared(job->pool) + (block - group - 1) * partial_floats(job->args);
}

// Adds up the rows of packed panels, which the cache still holds, with the sums in registers.
static void add_scaled_rows(float *sums, const float *scale, const float *panel, int64_t rows,
                            int64_t width) {
  for (int64_t j = 0; j < width; j += TILE_WIDTH, panel += packed_stride(rows, TILE_WIDTH)) {
    vec left = load(sums + j, width - j), right = load(sums + j + LANES, width - j - LANES);
    for (int64_t row = 0; row < rows; row++) {
      const vec factor = splat(scale ? scale[row] : 1);
      left = multiply_add(factor, load(panel + row * TILE_WIDTH, LANES), left);
      right = multiply_add(factor, load(panel + row * TILE_WIDTH + LANES, LANES), right);
    }
    store(sums + j, left, width - j);
    store(sums + j + LANES, right, width - j - LANES);
  }
}

enum { PACKED_COLUMNS = 264 / STRIP_ROWS * STRIP_ROWS };
_Static_assert((CHUNK_ROWS + LINE_FLOATS) * PACKED_COLUMNS * sizeof(float) <= sizeof((slab *)0)->tiles,
               "the tiles must fit");

// Multiplies by x', where x is [m->depth, columns].
static void multiply_transposed(const slab_product *m, float *tiles, const float *x, int64_t columns,
                                lookahead *ahead) {
  for (int64_t first = 0; first < columns; first += PACKED_COLUMNS) {
    const int64_t last = least(columns, first + PACKED_COLUMNS);
    pack_strips(tiles, x + first, columns, m->depth, last - first, STRIP_ROWS);
    float *strip = tiles;
    for (int64_t top = first; top < last; top += STRIP_ROWS, strip += packed_stride(m->depth, STRIP_ROWS)) {
      if (m->bf16) pair_strip(strip, m->depth, STRIP_ROWS);
      for (int64_t row = top; row < least(last, top + STRIP_ROWS); row += TILE_ROWS)
        multiply_rows(m, (strided){strip + row - top, 1, STRIP_ROWS}, row, least(TILE_ROWS, last - row),
                      ahead);
    }
  }
}

static void linear_grad_task(const void *context, int64_t task) {
  const product_job *job = context;
  const linear_grad_args *a = job->args;
  const int64_t block = task % job->blocks;
  const range rows = block_rows(job->blocking, block), columns = task_columns(job, task);
  const int64_t weights = rows.number * a->depth * a->width + columns.first,
                biases = rows.number * a->width + columns.first;
  const int is_first = block == blocks_before(job->blocking, rows.number);
  slab *packed = pool_workspace();
  packed->job = 0;
  slab_product m = {.panels = packed->panels,
                    .start = is_first && a->dw_base ? a->dw_base + weights : NULL,
                    .c = is_first ? a->dw + weights : partial_of(job, rows.number, block) + columns.first,
                    .width = columns.last - columns.first,
                    .stride = a->width,
                    .bf16 = pool_bf16(job->pool)};
  float *dbias = !a->dbias ? NULL : is_first ? a->dbias + biases : m.c + a->depth * a->width;
  if (dbias)
    EACH_VECTOR(c, n, 0, m.width,
                { store(dbias + c, load_optional(is_first ? a->dbias_base : NULL, biases + c, n), n); });

  // With the widest vectors, a whole chunk in fp32 would crowd the first-level cache.
  const int64_t chunk = LANES == 16 && !m.bf16 ? CHUNK_ROWS / 2 : CHUNK_ROWS;
  const int64_t tiles = divide_up(a->depth, TILE_ROWS) * divide_up(m.width, TILE_WIDTH);
  lookahead ahead = {.lines = divide_up(chunk * most(a->depth, m.width), tiles * LINE_FLOATS)};
  // It runs once even without rows, which writes the base or zeros.
  for (int64_t first = rows.first; first == rows.first || first < rows.last; first += chunk, m.start = m.c) {
    const int64_t next = least(first + chunk, rows.last), after = least(next + chunk, all_rows(&a->groups));
    const strided dy = {a->dy + first * a->width + columns.first, a->width, 1};
    m.depth = next - first;
    pack_slab(packed->panels, dy.data, a->width, 0, m.depth, m.width, 0);
    if (dbias) add_scaled_rows(dbias, a->scale ? a->scale + first : NULL, packed->panels, m.depth, m.width);
    if (m.bf16) pair_panels(packed->panels, m.depth, m.width);
    ahead.streams[0] = upcoming_rows(a->x, a->depth, next, after);
    ahead.streams[1] = upcoming_rows(m.width == a->width ? a->dy : NULL, a->width, next, after);
    multiply_transposed(&m, packed->tiles, a->x + first * a->depth, a->depth, &ahead);
  }
}

// The range is of the rows of every group's partial result, end to end.
static void add_partials_range(const void *context, range r) {
  const product_job *job = context;
  const linear_grad_args a = *(const linear_grad_args *)job->args;
  for (int64_t i = r.first; i < r.last; i++) {
    const int64_t group = i / (a.depth + 1), row = i % (a.depth + 1);
    if (row == a.depth && !a.dbias) continue;
    float *total = row < a.depth ? a.dw + (group * a.depth + row) * a.width : a.dbias + group * a.width;
    const int64_t first = blocks_before(job->blocking, group), last = first + blocks_in(job->blocking, group);
    for (int64_t block = first + 1; block < last; block++) {
      const float *partial = partial_of(job, group, block) + row * a.width;
      EACH_VECTOR(c, n, 0, a.width, { store(total + c, load(total + c, n) + load(partial + c, n), n); });
    }
  }
}

static void linear_grad(pool *p, const linear_grad_args *a) {
  // Each block after a group's first follows a whole one, so there are at most rows / size.
  const int64_t rows = all_rows(&a->groups), room = least(MOST_BLOCKS, SHARED_FLOATS / partial_floats(a));
  const int64_t size = FEWEST_BLOCK_ROWS * (1 + rows / ((room + 1) * FEWEST_BLOCK_ROWS));
  const product_job job = split_product(p, a, (blocking){&a->groups, size, 1}, a->width);
  pool_run(p, task_count(&job), linear_grad_task, &job);
  if (job.blocks > a->groups.count) {
    each_range(p, a->groups.count * (a->depth + 1), divide_up(rows_per_task(a->width), 4), add_partials_range,
               &job);
  }
}
