// A product's tile without its loads: the most arithmetic that this path can do.

enum { PEAK_TASKS = 256, PEAK_CHAINS = 2 * TILE_ROWS };

INLINE void peak_chains(const peak_args *a, int pairs) {
  vec chain[PEAK_CHAINS], factor = splat(1.0f / a->operations);
#pragma GCC unroll 24
  for (int i = 0; i < PEAK_CHAINS; i++) chain[i] = splat(i);
  for (int64_t left = a->operations / (PEAK_TASKS * PEAK_CHAINS * LANES * (pairs ? 4 : 2)); left > 0;
       left--) {
#pragma GCC unroll 24
    for (int i = 0; i < PEAK_CHAINS; i++) {
      chain[i] = pairs ? dot_pairs(chain[i], factor, chain[i]) : multiply_add(chain[i], factor, chain[i]);
    }
  }
#pragma GCC unroll 24
  for (int i = 1; i < PEAK_CHAINS; i++) chain[0] += chain[i];
  // Never true, but the compiler cannot know, and so keeps the work.
  if (lane_sum(chain[0]) < 0) *a->out = 0;
}

static void peak_floats(const void *args, int64_t task) { peak_chains(args, 0); }
static void peak_pairs(const void *args, int64_t task) { peak_chains(args, 1); }

static void peak(pool *p, const peak_args *a) {
  pool_run(p, PEAK_TASKS, pool_bf16(p) ? peak_pairs : peak_floats, a);
}
