// Dense products, C = A B, for the linear layers and both of their gradients.
//
// B is packed into panels that stay in the first-level cache, and A is read where it lies,
// through strides, so one register tile serves plain and transposed operands. Every element
// of C is summed in order of depth: how the work is split does not change its bits.

enum { TILE_WIDTH = 2 * LANES, PANEL_DEPTH = 4096 / TILE_WIDTH, BLOCK_ROWS = 240 };

typedef struct {
  const float *data;
  int64_t row_stride, column_stride;
} strided;

typedef struct {
  strided a, b;
  const float *base;  // optional start of C
  float *c;
  int64_t depth, width;
  // Optional: sums[j] += scale' B[:, j], taken while the panel is at hand.
  float *sums;
  const float *scale;
} product;

typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));
typedef int32_t quad_order __attribute__((vector_size(16)));
#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (quad_order){__VA_ARGS__})
#endif

INLINE void transpose_4x4(float *to, const float *from, int64_t stride) {
  quad a = *(const quad *)from, b = *(const quad *)(from + stride);
  quad c = *(const quad *)(from + 2 * stride), d = *(const quad *)(from + 3 * stride);
  quad ab_low = SHUFFLE(a, b, 0, 4, 1, 5), ab_high = SHUFFLE(a, b, 2, 6, 3, 7);
  quad cd_low = SHUFFLE(c, d, 0, 4, 1, 5), cd_high = SHUFFLE(c, d, 2, 6, 3, 7);
  *(quad *)to = SHUFFLE(ab_low, cd_low, 0, 1, 4, 5);
  *(quad *)(to + TILE_WIDTH) = SHUFFLE(ab_low, cd_low, 2, 3, 6, 7);
  *(quad *)(to + 2 * TILE_WIDTH) = SHUFFLE(ab_high, cd_high, 0, 1, 4, 5);
  *(quad *)(to + 3 * TILE_WIDTH) = SHUFFLE(ab_high, cd_high, 2, 3, 6, 7);
}

// Copies depth x columns of b, padded with zeros to TILE_WIDTH columns.
static void pack_panel(float *panel, strided b, int64_t depth, int64_t columns) {
  int64_t k = 0;
  if (columns < TILE_WIDTH) {
    memset(panel, 0, depth * TILE_WIDTH * sizeof(float));
  } else if (b.column_stride == 1) {
    for (; k < depth; k++) {
      store(panel + k * TILE_WIDTH, load(b.data + k * b.row_stride, LANES), LANES);
      store(panel + k * TILE_WIDTH + LANES, load(b.data + k * b.row_stride + LANES, LANES), LANES);
    }
  } else {
    k = depth & ~3;
    for (int j = 0; j < TILE_WIDTH; j += 4) {
      for (int64_t i = 0; i < k; i += 4) {
        transpose_4x4(panel + i * TILE_WIDTH + j, b.data + j * b.column_stride + i, b.column_stride);
      }
    }
  }
  for (; k < depth; k++) {
    for (int j = 0; j < columns; j++)
      panel[k * TILE_WIDTH + j] = b.data[k * b.row_stride + j * b.column_stride];
  }
}

// to = from + a panel, for one tile. Rows past `rows` repeat the last and are not stored.
INLINE void multiply_tile(float *to, const float *from, int64_t stride, strided a, const float *panel,
                          int64_t depth, int rows, int columns) {
  vec left[TILE_ROWS], right[TILE_ROWS];
  int64_t row_start[TILE_ROWS];
#pragma GCC unroll 8
  for (int i = 0; i < TILE_ROWS; i++) {
    int64_t row = least(i, rows - 1);
    row_start[i] = row * a.row_stride;
    left[i] = load_optional(from, row * stride, columns);
    right[i] = load_optional(from, row * stride + LANES, columns - LANES);
  }
#pragma GCC unroll 4
  for (int64_t k = 0; k < depth; k++, a.data += a.column_stride, panel += TILE_WIDTH) {
    vec b_left = load(panel, LANES), b_right = load(panel + LANES, LANES);
#pragma GCC unroll 8
    for (int i = 0; i < TILE_ROWS; i++) {
      vec x = splat(a.data[row_start[i]]);
      left[i] = multiply_add(x, b_left, left[i]);
      right[i] = multiply_add(x, b_right, right[i]);
    }
  }
#pragma GCC unroll 8
  for (int i = 0; i < TILE_ROWS; i++) {
    if (i >= rows) break;
    store(to + i * stride, left[i], columns);
    store(to + i * stride + LANES, right[i], columns - LANES);
  }
}

// Kept out of line, so that the loop over depth has every register to itself.
__attribute__((noinline)) static void multiply_full_tile(float *to, const float *from, int64_t stride,
                                                         const float *a, int64_t row_stride,
                                                         int64_t column_stride, const float *panel,
                                                         int64_t depth) {
  multiply_tile(to, from, stride, (strided){a, row_stride, column_stride}, panel, depth, TILE_ROWS,
                TILE_WIDTH);
}

__attribute__((noinline)) static void multiply_edge_tile(float *to, const float *from, int64_t stride,
                                                         strided a, const float *panel, int64_t depth,
                                                         int rows, int columns) {
  multiply_tile(to, from, stride, a, panel, depth, rows, columns);
}

static void add_panel_sums(float *sums, const float *scale, const float *panel, int64_t depth, int columns) {
  vec left = load(sums, columns), right = load(sums + LANES, columns - LANES);
  for (int64_t k = 0; k < depth; k++) {
    vec factor = splat(scale ? scale[k] : 1);
    left = multiply_add(factor, load(panel + k * TILE_WIDTH, LANES), left);
    right = multiply_add(factor, load(panel + k * TILE_WIDTH + LANES, LANES), right);
  }
  store(sums, left, columns);
  store(sums + LANES, right, columns - LANES);
}

// Runs once even at depth 0, which writes the base or zeros.
static void multiply_block(product m, range rows, range columns) {
  float panel[PANEL_DEPTH * TILE_WIDTH] __attribute__((aligned(64)));
  for (int64_t k = 0; k == 0 || k < m.depth; k += PANEL_DEPTH) {
    const int64_t depth = least(PANEL_DEPTH, m.depth - k);
    const float *start = k == 0 ? m.base : m.c;
    for (int64_t j = columns.first; j < columns.last; j += TILE_WIDTH) {
      const int width = least(TILE_WIDTH, columns.last - j);
      strided b = m.b;
      b.data += k * b.row_stride + j * b.column_stride;
      pack_panel(panel, b, depth, width);
      if (m.sums) add_panel_sums(m.sums + j, m.scale ? m.scale + k : NULL, panel, depth, width);
      for (int64_t i = rows.first; i < rows.last; i += TILE_ROWS) {
        strided a = m.a;
        a.data += i * a.row_stride + k * a.column_stride;
        float *to = m.c + i * m.width + j;
        const float *from = start ? start + i * m.width + j : NULL;
        if (i + TILE_ROWS <= rows.last && width == TILE_WIDTH) {
          multiply_full_tile(to, from, m.width, a.data, a.row_stride, a.column_stride, panel, depth);
        } else {
          multiply_edge_tile(to, from, m.width, a, panel, depth, least(TILE_ROWS, rows.last - i), width);
        }
      }
    }
  }
}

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
  int64_t column_parts;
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
  multiply_block(
      (product){
          .a = {a.x, a.depth, 1}, .b = b, .base = a.base, .c = a.out, .depth = a.depth, .width = a.width},
      rows, columns);
  if (!a.bias && a.activation == ACTIVATION_NONE) return;
  for (int64_t row = rows.first; row < rows.last; row++) {
    float *out = a.out + row * a.width;
    const vec scale = splat(a.scale ? a.scale[row] : 1);
    EACH_VECTOR(c, n, columns.first, columns.last, {
      vec bias = load_optional(a.bias, group.number * a.width + c, n);
      store(out + c, activate(multiply_add(scale, bias, load(out + c, n)), a.activation), n);
    });
  }
}

static void linear(pool *p, const linear_args *a) {
  int64_t blocks = 0;
  for (int64_t g = 0; g < a->groups.count; g++) blocks += row_blocks(group_rows(&a->groups, g));
  if (blocks == 0) return;
  product_job job = {a, column_parts(p, blocks, a->width)};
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
               .width = a.width};
  if (a.dbias) {
    m.sums = a.dbias + biases;
    m.scale = a.scale ? a.scale + group.first : NULL;
    EACH_VECTOR(c, n, columns.first, columns.last,
                { store(m.sums + c, load_optional(a.dbias_base, biases + c, n), n); });
  }
  multiply_block(m, (range){0, 0, a.depth}, columns);
}

static void linear_grad(pool *p, const linear_grad_args *a) {
  product_job job = {a, column_parts(p, a->groups.count, a->width)};
  pool_run(p, a->groups.count * job.column_parts, linear_grad_task, &job);
}
