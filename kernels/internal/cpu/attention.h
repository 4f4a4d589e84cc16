// Attention, a task for each head of each segment, on the dense products' register tile.
//
// Scores exist for one block of queries and keys at a time. The forward pass keeps a running
// softmax, and the backward pass computes the scores again. In bf16 it rounds the weights that
// mix rows, as tensor cores do.

// A multiple of every TILE_ROWS, and of every TILE_WIDTH.
enum { QUERY_BLOCK = 96, KEY_BLOCK = 128, PANEL_FLOATS = (KEY_BLOCK + LINE_FLOATS) * MAX_HEAD_WIDTH };

// The distance between rows of scores. The extra line spreads a column over all sets of the cache.
enum { PITCH = KEY_BLOCK + LINE_FLOATS };

typedef struct {
  float scores[QUERY_BLOCK * PITCH], slopes[QUERY_BLOCK * PITCH], panels[PANEL_FLOATS];
  float top[QUERY_BLOCK], total[QUERY_BLOCK];
} attention_room;
_Static_assert(sizeof(attention_room) <= offsetof(slab, job), "attention must leave a slab's tag alone");

// One head of one segment. `column` is where the head starts in a row.
typedef struct {
  attention_inputs in;
  range queries, keys;
  int64_t head, head_width, column;
  float scale;
  attention_room *room;
  int bf16;
} head_task;

typedef struct {
  pool *pool;
  const void *args;
} attention_job;

static head_task head_of(const attention_job *job, const attention_inputs *in, int64_t task) {
  const int64_t s = task / in->heads, head = task % in->heads, width = in->width / in->heads;
  return (head_task){*in,
                     {s, in->query_offsets[s], in->query_offsets[s + 1]},
                     {s, in->key_offsets[s], in->key_offsets[s + 1]},
                     head,
                     width,
                     head * width,
                     1 / sqrtf(width),
                     pool_workspace(),
                     pool_bf16(job->pool)};
}

INLINE int64_t head_at(const head_task *t, int64_t row) { return row * t->in.width + t->column; }
INLINE int64_t count_of(range r) { return r.last - r.first; }
INLINE range block_from(int64_t first, range all, int64_t size) {
  return (range){0, first, least(all.last, first + size)};
}

// How many keys of the block the query sees.
INLINE int64_t visible(const head_task *t, int64_t query, range keys) {
  const int64_t end = t->in.causal ? t->keys.last - (t->queries.last - 1 - query) : keys.last;
  return most(0, least(end, keys.last) - keys.first);
}

INLINE const uint8_t *kinds_of(const head_task *t, int64_t query, range keys) {
  return t->in.kinds + t->in.kind_offsets[t->keys.number] + (query - t->queries.first) * count_of(t->keys) +
         keys.first - t->keys.first;
}

INLINE int64_t bias_at(const head_task *t, int64_t query) {
  return (query * t->in.heads + t->head) * t->in.kind_count;
}

WHOLE_TILE(key_block_tile, 1, PITCH, 0)

// c = a times the panels, or with `onto` that plus c. `a` is row-major or transposed.
static void multiply_block(float *c, int64_t stride, int onto, strided a, const float *panel, int64_t rows,
                           int64_t depth, int64_t width) {
  const int has_whole_tile = a.column_stride == 1 || a.column_stride == PITCH;
  for (int64_t j = 0; j < width; j += TILE_WIDTH, panel += packed_stride(depth, TILE_WIDTH)) {
    for (int64_t i = 0; i < rows; i += TILE_ROWS) {
      float *to = c + i * stride + j;
      const strided part = {a.data + i * a.row_stride, a.row_stride, a.column_stride};
      if (has_whole_tile && i + TILE_ROWS <= rows && j + TILE_WIDTH <= width) {
        (a.column_stride == 1 ? plain_tile : key_block_tile)(to, onto ? to : NULL, stride, part.data,
                                                             a.row_stride, panel, depth);
      } else {
        edge_tile(to, onto ? to : NULL, stride, part, panel, depth, least(TILE_ROWS, rows - i),
                  least(TILE_WIDTH, width - j));
      }
    }
  }
}

// block[i][j] = the dot product of the head's part of left[queries.first + i] and right[keys.first + j].
static void dot_rows(const head_task *t, float *block, const float *left, range queries, const float *right,
                     range keys) {
  const int64_t whole_vectors = divide_up(count_of(keys), LANES) * LANES;
  pack_transposed(t->room->panels, right + head_at(t, keys.first), t->in.width, t->head_width,
                  count_of(keys));
  multiply_block(block, PITCH, 0, (strided){left + head_at(t, queries.first), t->in.width, 1},
                 t->room->panels, count_of(queries), t->head_width, whole_vectors);
}

// Adds weights times the head's part of x's `sources` to that of out's `rows`.
static void mix_rows(const head_task *t, float *out, range rows, strided weights, const float *x,
                     range sources) {
  pack_strips(t->room->panels, x + head_at(t, sources.first), t->in.width, count_of(sources), t->head_width,
              TILE_WIDTH);
  multiply_block(out + head_at(t, rows.first), t->in.width, 1, weights, t->room->panels, count_of(rows),
                 count_of(sources), t->head_width);
}

INLINE ivec load_kinds(const uint8_t *from) {
#ifdef WIDEN_BYTES
  return (ivec)WIDEN_BYTES(from);
#else
  ivec kinds;
  for (int i = 0; i < LANES; i++) kinds[i] = from[i];
  return kinds;
#endif
}

// The vectors that hold a value for each kind of pair. The default model has 24 kinds.
enum { KIND_VECTORS = LANES == 16 ? 2 : 3 };

// Scales a query's scores and adds their biases. Where those fit a few vectors, shuffles look them up.
INLINE void add_biases(float *scores, float scale, const float *bias, int kind_count, const uint8_t *kinds,
                       int count) {
  if (kind_count > KIND_VECTORS * LANES || count < LANES) {
    for (int j = 0; j < count; j++) scores[j] = scores[j] * scale + bias[kinds[j]];
    return;
  }
  const vec low = load(bias, kind_count), high = load(bias + LANES, kind_count - LANES),
            third = load(bias + 2 * LANES, kind_count - 2 * LANES);
  for (int j = 0; j < count; j += LANES) {
    // The last vector's kinds are read up to the row's end, and moved down to their lanes.
    const int from = least(j, count - LANES);
    const ivec own = load_kinds(kinds + from);
    vec found = pick_lanes(low, high, own);
    if (KIND_VECTORS > 2) found = choose(own < 2 * LANES, found, pick_lanes(third, third, own));
    store(scores + j, load(scores + j, LANES) * scale + pick_lanes(found, found, lane_numbers() + (j - from)),
          LANES);
  }
}

// Row k has its 1 in lane k. Each is aligned, since a load across two cache lines costs double.
#define ONE_HOT_4(k) [k][k] = 1, [k + 1][k + 1] = 1, [k + 2][k + 2] = 1, [k + 3][k + 3] = 1
static const float one_hot[32][32]
    __attribute__((aligned(64))) = {ONE_HOT_4(0),  ONE_HOT_4(4),  ONE_HOT_4(8),  ONE_HOT_4(12),
                                    ONE_HOT_4(16), ONE_HOT_4(20), ONE_HOT_4(24), ONE_HOT_4(28)};

// Most pairs are of one kind, so sums in memory would each wait for the one before.
INLINE void add_by_kind(float *sums, int kind_count, const uint8_t *kinds, const float *slopes, int count) {
  int j = 0;
  if (kind_count <= LANES / 4) {
    for (int kind = 0; kind < kind_count; kind++) {
      vec sum = {0};
      for (j = 0; j + LANES <= count; j += LANES)
        sum += choose(load_kinds(kinds + j) == kind, load(slopes + j, LANES), splat(0));
      sums[kind] += lane_sum(sum);
    }
  } else if (kind_count <= KIND_VECTORS * LANES) {
    vec even[KIND_VECTORS], odd[KIND_VECTORS];
#pragma GCC unroll 3
    for (int v = 0; v < KIND_VECTORS; v++)
      even[v] = load(sums + v * LANES, kind_count - v * LANES), odd[v] = splat(0);
    for (; j + 2 <= count; j += 2) {
#pragma GCC unroll 3
      for (int v = 0; v < KIND_VECTORS; v++) {
        even[v] = multiply_add(splat(slopes[j]), load(one_hot[kinds[j]] + v * LANES, LANES), even[v]);
        odd[v] = multiply_add(splat(slopes[j + 1]), load(one_hot[kinds[j + 1]] + v * LANES, LANES), odd[v]);
      }
    }
#pragma GCC unroll 3
    for (int v = 0; v < KIND_VECTORS; v++) store(sums + v * LANES, even[v] + odd[v], kind_count - v * LANES);
  }
  for (; j < count; j++) sums[kinds[j]] += slopes[j];
}

static void score_block(const head_task *t, range queries, range keys) {
  float *scores = t->room->scores;
  dot_rows(t, scores, t->in.query, queries, t->in.key, keys);
  for (int64_t query = queries.first; query < queries.last; query++, scores += PITCH) {
    if (t->in.bias) {
      add_biases(scores, t->scale, t->in.bias + bias_at(t, query), t->in.kind_count, kinds_of(t, query, keys),
                 count_of(keys));
      continue;
    }
    for (int64_t j = 0; j < count_of(keys); j += LANES)
      store(scores + j, load(scores + j, LANES) * t->scale, LANES);
  }
}

// Turns the first `seen` scores into e^(score - origin) and the rest into zeros, and returns their sum.
INLINE float exponentiate(float *scores, int64_t seen, int64_t count, float origin) {
  vec sum = {0};
  for (int j = 0; j < count; j += LANES) {
    const vec weight =
        choose(lane_numbers() + j < (int)seen, exponential(load(scores + j, LANES) - origin), splat(0));
    store(scores + j, weight, LANES);
    sum += weight;
  }
  return lane_sum(sum);
}

INLINE void scale_head(const head_task *t, float *x, int64_t row, float factor) {
  EACH_VECTOR(i, n, head_at(t, row), head_at(t, row) + t->head_width,
              { store(x + i, load(x + i, n) * factor, n); });
}

static void clear_head(const head_task *t, float *x, range rows) {
  for (int64_t row = rows.first; row < rows.last; row++) {
    EACH_VECTOR(c, n, 0, t->head_width, { store(x + head_at(t, row) + c, splat(0), n); });
  }
}

static void round_weights(const head_task *t, float *block, range queries, range keys) {
  for (int64_t i = 0; t->bf16 && i < count_of(queries); i++, block += PITCH) {
    for (int64_t j = 0; j < count_of(keys); j += LANES)
      store(block + j, nearest_bf16(load(block + j, LANES)), LANES);
  }
}

static void attend_block(const attention_args *a, const head_task *t, range queries) {
  float *top = t->room->top, *total = t->room->total;
  for (int64_t i = 0; i < count_of(queries); i++) top[i] = -INFINITY, total[i] = 0;
  clear_head(t, a->out, queries);
  for (int64_t first = t->keys.first; first < t->keys.last; first += KEY_BLOCK) {
    const range keys = block_from(first, t->keys, KEY_BLOCK);
    score_block(t, queries, keys);
    for (int64_t i = 0; i < count_of(queries); i++) {
      float *scores = t->room->scores + i * PITCH;
      const int64_t seen = visible(t, queries.first + i, keys);
      const float raised = largest(scores, (range){0, 0, seen}, top[i]);
      if (total[i] > 0) {
        const float shrink = expf(top[i] - raised);
        total[i] *= shrink;
        scale_head(t, a->out, queries.first + i, shrink);
      }
      top[i] = raised;
    }
    // In a loop of its own, one row's long chain of dependent steps overlaps those of the next.
    for (int64_t i = 0; i < count_of(queries); i++) {
      total[i] += exponentiate(t->room->scores + i * PITCH, visible(t, queries.first + i, keys),
                               count_of(keys), top[i]);
    }
    round_weights(t, t->room->scores, queries, keys);
    mix_rows(t, a->out, queries, (strided){t->room->scores, PITCH, 1}, t->in.value, keys);
  }
  for (int64_t i = 0, query = queries.first; query < queries.last; i++, query++) {
    a->log_sum[query * t->in.heads + t->head] = total[i] == 0 ? 0 : top[i] + logf(total[i]);
    if (total[i] != 0) scale_head(t, a->out, query, 1 / total[i]);
  }
}

static void attention_task(const void *context, int64_t task) {
  const attention_job *job = context;
  const attention_args *a = job->args;
  const head_task t = head_of(job, &a->in, task);
  for (int64_t first = t.queries.first; first < t.queries.last; first += QUERY_BLOCK)
    attend_block(a, &t, block_from(first, t.queries, QUERY_BLOCK));
}

static void attention(pool *p, const attention_args *a) {
  const attention_inputs in = a->in;
  pool_run(p, in.segments * in.heads, attention_task, &(attention_job){p, a});
  clear_padding(a->out, in.query_offsets[in.segments], in.query_rows, in.width);
  clear_padding(a->log_sum, in.query_offsets[in.segments], in.query_rows, in.heads);
}

static void attention_grad_block(const attention_grad_args *a, const head_task *t, range queries,
                                 range keys) {
  score_block(t, queries, keys);
  dot_rows(t, t->room->slopes, a->dy, queries, t->in.value, keys);
  float *weights = t->room->scores, *slopes = t->room->slopes;
  for (int64_t query = queries.first; query < queries.last; query++, weights += PITCH, slopes += PITCH) {
    const int64_t at = query * t->in.heads + t->head;
    exponentiate(weights, visible(t, query, keys), count_of(keys), a->log_sum[at]);
    for (int64_t j = 0; j < count_of(keys); j += LANES)
      store(slopes + j, load(weights + j, LANES) * (load(slopes + j, LANES) - a->expected[at]), LANES);
    if (a->dbias)
      add_by_kind(a->dbias + bias_at(t, query), t->in.kind_count, kinds_of(t, query, keys), slopes,
                  count_of(keys));
  }
  round_weights(t, t->room->scores, queries, keys);
  round_weights(t, t->room->slopes, queries, keys);
  mix_rows(t, a->dvalue, keys, (strided){t->room->scores, 1, PITCH}, a->dy, queries);
  mix_rows(t, a->dkey, keys, (strided){t->room->slopes, 1, PITCH}, t->in.query, queries);
  mix_rows(t, a->dquery, queries, (strided){t->room->slopes, PITCH, 1}, t->in.key, keys);
}

static void attention_grad_task(const void *context, int64_t task) {
  const attention_job *job = context;
  const attention_grad_args *a = job->args;
  const head_task t = head_of(job, &a->in, task);
  clear_head(&t, a->dquery, t.queries);
  clear_head(&t, a->dkey, t.keys);
  clear_head(&t, a->dvalue, t.keys);
  for (int64_t query = t.queries.first; query < t.queries.last; query++) {
    vec sum = {0};
    EACH_VECTOR(i, n, head_at(&t, query), head_at(&t, query) + t.head_width,
                { sum += load(a->dy + i, n) * load(a->out + i, n); });
    a->expected[query * t.in.heads + t.head] = lane_sum(sum);
    if (a->dbias) memset(a->dbias + bias_at(&t, query), 0, t.in.kind_count * sizeof(float));
  }
  for (int64_t query = t.queries.first; query < t.queries.last; query += QUERY_BLOCK) {
    for (int64_t key = t.keys.first; key < t.keys.last; key += KEY_BLOCK)
      attention_grad_block(a, &t, block_from(query, t.queries, QUERY_BLOCK),
                           block_from(key, t.keys, KEY_BLOCK));
  }
  for (int64_t query = t.queries.first; query < t.queries.last; query++)
    scale_head(&t, a->dquery, query, t.scale);
  for (int64_t key = t.keys.first; key < t.keys.last; key++) scale_head(&t, a->dkey, key, t.scale);
}

static void attention_grad(pool *p, const attention_grad_args *a) {
  const attention_inputs in = a->in;
  const int64_t queries = in.query_offsets[in.segments], keys = in.key_offsets[in.segments];
  pool_run(p, in.segments * in.heads, attention_grad_task, &(attention_job){p, a});
  clear_padding(a->dquery, queries, in.query_rows, in.width);
  clear_padding(a->dkey, keys, in.key_rows, in.width);
  clear_padding(a->dvalue, keys, in.key_rows, in.width);
  if (a->dbias) clear_padding(a->dbias, queries, in.query_rows, in.heads * in.kind_count);
}
