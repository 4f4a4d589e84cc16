// Attention on tensor cores, in the manner of FlashAttention: no score is stored.
//
// A block takes a tile of one segment's rows for one head. Each warp keeps 16 of them in registers, and meets
// the other side's rows, 16 at a time, in shared memory. The backward pass is one launch in which some blocks
// own queries and others own keys, so that no gradient is a sum across blocks.
//
// D is the head's width, rounded up to 32 or 64. Scores are kept in base 2.
#include "tiles.cuh"

template <class Args>
struct Tiled : Args, attention_grid {};

// A block's head and segment. Rows are counted from the segment's first.
struct Head {
  const attention_inputs &in;
  int tile, head, width, first_query, queries, first_key, keys;
  int reach;  // how many keys the first query sees, or would if there were that many
  float scale;
  const uint8_t *kinds;

  __device__ Head(const attention_inputs &in, int tiles) : in(in), tile(blockIdx.x % tiles) {
    const int segment = blockIdx.x / tiles / int(in.heads);
    head = blockIdx.x / tiles % int(in.heads), width = int(in.width) / int(in.heads), scale = rsqrtf(width);
    first_query = in.query_offsets[segment], queries = in.query_offsets[segment + 1] - first_query;
    first_key = in.key_offsets[segment], keys = in.key_offsets[segment + 1] - first_key;
    reach = in.causal ? 1 + keys - queries : keys;
    kinds = in.bias ? in.kinds + in.kind_offsets[segment] : nullptr;
  }

  // The keys that a query sees are those before this one.
  __device__ int keys_end(int query) const { return query < queries ? least(query + reach, keys) : 0; }

  __device__ int64_t head_at(int query) const { return (first_query + query) * in.heads + head; }

  __device__ Region rows_of(const float *tensor, int first, int count) const {
    return {tensor, first * in.width + head * width, int(in.width), least<int>(count, ATTENTION_TILE), width};
  }
  __device__ Region query_rows(const float *tensor, int from) const {
    return rows_of(tensor, first_query + from, queries - from);
  }
  __device__ Region key_rows(const float *tensor, int from) const {
    return rows_of(tensor, first_key + from, keys - from);
  }
};

// The first of a tile's rows that this warp owns.
__device__ inline int warp_start() { return tile_row() * 16; }

// Visits this thread's pairs of a region, with the function for the tensor's type.
template <int D, class Narrow, class Wide>
__device__ inline void each_own_pair(Region region, Narrow narrow, Wide wide) {
  if (warp_start() >= region.rows) return;
  const int row = warp_start() + Accumulator::row(0);
  char *first = address_of(region.tensor, region.at + row * region.stride + Accumulator::column(0));
  auto each = [&](auto *upper, auto visit) {
    auto *lower = upper + 8 * region.stride / 2;
    UNROLLED(i, D / 16) UNROLLED(p, 4) {
      const int column = 16 * i + p / 2 * 8;
      if (row + p % 2 * 8 < region.rows && column < region.columns)
        visit(i, p, (p % 2 ? lower : upper) + column / 2);
    }
  };
  is_bf16(region.tensor) ? each((Words<1> *)first, narrow) : each((Pack<2> *)first, wide);
}

// A warp's 16 rows of a head, as a left operand or as a result.
template <int D>
struct OwnRows {
  Fragment parts[D / 16];

  __device__ explicit OwnRows(Region from) : parts{} {
    each_own_pair<D>(
        from, [&](int i, int p, const Words<1> *pair) { parts[i].r[p] = pair->w[0]; },
        [&](int i, int p, const Pack<2> *pair) { parts[i].r[p] = narrowed(*pair).w[0]; });
  }

  // The dot products with 16 rows of a tile.
  __device__ Accumulator dots(const TileRow<D> *tile, int first) const {
    Accumulator result{};
    UNROLLED(i, D / 16) result.add_product(parts[i], right_fragment<false>(tile, first, 16 * i));
    return result;
  }
};

template <int D>
struct OwnSums {
  Accumulator parts[D / 16];

  // Adds 16 rows of a tile, with a weight for each of them and each own row.
  __device__ void add(Accumulator &weights, const TileRow<D> *tile, int first) {
    const Fragment left = weights.as_left_operand();
    UNROLLED(i, D / 16) parts[i].add_product(left, right_fragment<true>(tile, 16 * i, first));
  }

  // A thread has parts of two rows: the upper and the lower.
  __device__ void multiply(float upper, float lower) {
    UNROLLED(i, D / 16) UNROLLED(p, 4) UNROLLED(k, 2) parts[i].at(p, k) *= p % 2 ? lower : upper;
  }

  __device__ void store(Region to) {
    each_own_pair<D>(
        to, [&](int i, int p, Words<1> *pair) { *pair = narrowed(parts[i].pair(p)); },
        [&](int i, int p, Pack<2> *pair) { *pair = parts[i].pair(p); });
  }
};

// A block's shared memory, for one tile of queries and one of keys. attention.go sizes it.
template <int D>
struct AttentionTiles {
  TileRow<D> first[ATTENTION_TILE], second[ATTENTION_TILE];  // keys and values, or queries and dy
  float log_sum[ATTENTION_TILE], expected[ATTENTION_TILE];   // of the queries, for the owners of keys
  // The rest is there only with a bias.
  uint8_t kinds[ATTENTION_TILE][KINDS_PITCH];

  // [query][kind], with an odd pitch against bank conflicts.
  __device__ float *bias(const Head &h, int query) {
    return (float *)(this + 1) + query * int(h.in.kind_count | 1);
  }
  // [kind][thread]: each thread's own sums of the bias's gradient.
  __device__ float *bins(const Head &h) { return bias(h, ATTENTION_TILE); }

  __device__ static const uint8_t *kinds_of(const Head &h, int query, int key) {
    return h.kinds + int64_t(query) * h.keys + key;
  }

  // Every thread must call this. It returns once the tiles can be read.
  __device__ void load(const Head &h, Region one, Region other, int first_query, int first_key) {
    load_tile<D>(first, round_to_fragments(one.rows), one);
    load_tile<D>(second, round_to_fragments(other.rows), other);
    if (h.kinds) {
      const int queries = least<int>(h.queries - first_query, ATTENTION_TILE), count = h.in.kind_count;
      const int keys = least<int>(h.keys - first_key, ATTENTION_TILE), lane = threadIdx.x % WARP;
      for (int query = tile_row(); query < queries; query += TILE_ROWS) {
        const uint8_t *from = kinds_of(h, first_query + query, first_key);
        const int skew = uintptr_t(from) % 4;
        for (int at = 4 * lane; at < skew + keys; at += 4 * WARP)
          copy_async<4>(&kinds[query][at], from - skew + at, true);
      }
      constexpr int TOGETHER = 8;
      for (int query = tile_row(); query < queries && lane < count; query += TOGETHER * TILE_ROWS) {
        float values[TOGETHER];
        UNROLLED(i, TOGETHER) {
          const int row = least(query + i * TILE_ROWS, queries - 1);
          values[i] = read(h.in.bias, h.head_at(first_query + row) * count + lane);
        }
        UNROLLED(i, TOGETHER) bias(h, query + i * TILE_ROWS)[lane] = LOG2_E * values[i];
      }
    }
    await_tiles();
  }

  // These count the query and the key within the tiles, which start at first_query and first_key.
  __device__ int kind(const Head &h, int first_query, int query, int key) const {
    // A tile's first key is a multiple of 4, and so does not move the skew.
    return kinds[query][(uint32_t(uintptr_t(h.kinds)) + uint32_t(first_query + query) * h.keys) % 4 + key];
  }

  // Turns the dot products of 16 queries and keys into scores. Their rows are the keys if TRANSPOSED.
  // A pair that the segment lacks reads some bias too, which is cheaper than a branch, and then drops it.
  template <bool TRANSPOSED>
  __device__ void make_scores(Accumulator &s, const Head &h, int first_query, int first_key, int query,
                              int key) {
    auto each = [&](auto change) {
      UNROLLED(p, 4) UNROLLED(k, 2) {
        const int down = s.row(p), across = s.column(p) + k;
        change(s.at(p, k), query + (TRANSPOSED ? across : down), key + (TRANSPOSED ? down : across));
      }
    };
    each([&](float &score, int, int) { score *= h.scale * LOG2_E; });
    if (h.kinds) {
      each([&](float &score, int query, int key) {
        score += bias(h, query)[least<int>(kind(h, first_query, query, key), h.in.kind_count - 1)];
      });
    }
    each([&](float &score, int query, int key) {
      score = first_key + key < h.keys_end(first_query + query) ? score : -INFINITY;
    });
  }
};

// The blocks after those of the last segment write zeros to the rows of padding.
__device__ inline void clear_padding(float *tensor, int64_t first_row, int64_t rows, int64_t width) {
  const int block = gridDim.x - 1 - blockIdx.x;
  for (int64_t at = first_row * width + block * BLOCK + threadIdx.x; at < rows * width;
       at += PADDING_BLOCKS * BLOCK)
    write(tensor, at, 0.0f);
}

__device__ inline bool clears_padding() { return blockIdx.x + PADDING_BLOCKS >= gridDim.x; }

// The end of the keys that any of `count` queries sees.
__device__ inline int last_key_seen(const Head &h, int first_query, int count) {
  return first_query < h.queries ? h.keys_end(least(first_query + count, h.queries) - 1) : 0;
}

template <int D>
__device__ void tiled_attention(const Tiled<attention_args> &a) {
  if (clears_padding()) {
    const int live = a.in.query_offsets[a.in.segments];
    clear_padding(a.out, live, a.in.query_rows, a.in.width);
    return clear_padding(a.log_sum, live, a.in.query_rows, a.in.heads);
  }
  const Head h(a.in, a.query_tiles);
  AttentionTiles<D> &tiles = *(AttentionTiles<D> *)dynamic_shared();
  for (int first = h.tile * ATTENTION_TILE; first < h.queries; first += a.query_tiles * ATTENTION_TILE) {
    const OwnRows<D> query(h.query_rows(a.in.query, first));
    const int seen = last_key_seen(h, first + warp_start(), 16);
    OwnSums<D> out{};
    float top[2] = {-INFINITY, -INFINITY}, total[2] = {};
    for (int first_key = 0; first_key < last_key_seen(h, first, ATTENTION_TILE);
         first_key += ATTENTION_TILE) {
      tiles.load(h, h.key_rows(a.in.key, first_key), h.key_rows(a.in.value, first_key), first, first_key);
      for (int key = 0; key < least<int>(seen - first_key, ATTENTION_TILE); key += 16) {
        Accumulator s = query.dots(tiles.first, key);
        tiles.template make_scores<false>(s, h, first, first_key, warp_start(), key);
        float shrink[2];
        UNROLLED(r, 2) {
          float raised = fmaxf(fmaxf(s.at(r, 0), s.at(r, 1)), fmaxf(s.at(r + 2, 0), s.at(r + 2, 1)));
          raised = fmaxf(raised, __shfl_xor_sync(0xffffffffu, raised, 1));
          raised = fmaxf(top[r], fmaxf(raised, __shfl_xor_sync(0xffffffffu, raised, 2)));
          const float origin = raised == -INFINITY ? 0 : raised;  // the row has seen no key yet
          shrink[r] = approximate_exp2(top[r] - origin), top[r] = raised, total[r] *= shrink[r];
          UNROLLED(half, 2) UNROLLED(k, 2) {
            float &weight = s.at(r + 2 * half, k);
            weight = approximate_exp2(weight - origin), total[r] += weight;
          }
        }
        out.multiply(shrink[0], shrink[1]);
        out.add(s, tiles.second, key);
      }
      __syncthreads();
    }
    UNROLLED(r, 2) {
      total[r] = lanes_sum<4>(total[r]);
      const int row = first + warp_start() + Accumulator::row(r);
      if (row < h.queries && threadIdx.x % 4 == 0)
        a.log_sum[h.head_at(row)] = total[r] == 0 ? 0 : top[r] / LOG2_E + logf(total[r]);
    }
    out.multiply(total[0] == 0 ? 0 : 1 / total[0], total[1] == 0 ? 0 : 1 / total[1]);
    out.store(h.query_rows(a.out, first));
  }
}
KERNEL(tiled_attention_32, Tiled<attention_args>, 3) { tiled_attention<32>(a); }
KERNEL(tiled_attention_64, Tiled<attention_args>, 2) { tiled_attention<64>(a); }

// Leaves two numbers for each query of a tile: its log_sum in base 2, and dy . out, which is the expected
// value of dy . value. Two threads share a query.
template <int D>
__device__ inline void load_query_statistics(const attention_grad_args &a, const Head &h, int first,
                                             AttentionTiles<D> &tiles) {
  const Region rows = h.query_rows(a.dy, first);
  const int query = threadIdx.x / 2;
  if (warp_start() >= rows.rows) return;
  const float log_sum = query < rows.rows ? a.log_sum[h.head_at(first + query)] : 0;
  float sum = 0;
  UNROLLED(i, D / 16) {
    const int column = 16 * i + threadIdx.x % 2 * 8;
    const int64_t at = rows.at + query * rows.stride + column;
    const bool inside = query < rows.rows && column < rows.columns;
    const Pack<8> dy = read<8>(a.dy, at, inside), out = read<8>(a.out, at, inside);
    UNROLLED(k, 8) sum += dy.v[k] * out.v[k];
  }
  sum = lanes_sum<2>(sum);
  if (threadIdx.x % 2 == 0) tiles.expected[query] = sum, tiles.log_sum[query] = LOG2_E * log_sum;
}

// Adds the scores' gradients to the bins of their kinds. Neighbouring threads first trade halves, so that
// each has a single row: the upper for even threads, and the lower for odd ones.
template <int D>
__device__ inline void add_to_bins(const Head &h, AttentionTiles<D> &tiles, Accumulator &ds, int first,
                                   int first_key, int key) {
  const int odd = threadIdx.x % 2, query = warp_start() + Accumulator::row(odd);
  const int seen = h.keys_end(first + query) - first_key;
  float *bins = tiles.bins(h) + threadIdx.x;
  UNROLLED(half, 2) UNROLLED(k, 2) {
    const float upper = ds.at(2 * half, k), lower = ds.at(2 * half + 1, k);
    const float traded = __shfl_xor_sync(0xffffffffu, odd ? upper : lower, 1);
    const int own_key = key + Accumulator::column(2 * half) + k, traded_key = own_key ^ 2;
    if (own_key < seen) bins[tiles.kind(h, first, query, own_key) * BLOCK] += odd ? lower : upper;
    if (traded_key < seen) bins[tiles.kind(h, first, query, traded_key) * BLOCK] += traded;
  }
}

template <int D>
__device__ inline void gradient_of_queries(const attention_grad_args &a, const Head &h, int first) {
  AttentionTiles<D> &tiles = *(AttentionTiles<D> *)dynamic_shared();
  const OwnRows<D> query(h.query_rows(a.in.query, first)), dy(h.query_rows(a.dy, first));
  const int seen = last_key_seen(h, first + warp_start(), 16), kinds = a.in.kind_count;
  load_query_statistics(a, h, first, tiles);
  for (int kind = 0; kind < kinds; kind++) tiles.bins(h)[kind * BLOCK + threadIdx.x] = 0;
  OwnSums<D> dquery{};
  for (int first_key = 0; first_key < last_key_seen(h, first, ATTENTION_TILE); first_key += ATTENTION_TILE) {
    tiles.load(h, h.key_rows(a.in.key, first_key), h.key_rows(a.in.value, first_key), first, first_key);
    for (int key = 0; key < least<int>(seen - first_key, ATTENTION_TILE); key += 16) {
      Accumulator s = query.dots(tiles.first, key), ds = dy.dots(tiles.second, key);
      tiles.template make_scores<false>(s, h, first, first_key, warp_start(), key);
      UNROLLED(p, 4) UNROLLED(k, 2) {
        const int row = warp_start() + s.row(p);
        ds.at(p, k) = approximate_exp2(s.at(p, k) - tiles.log_sum[row]) * (ds.at(p, k) - tiles.expected[row]);
      }
      dquery.add(ds, tiles.first, key);
      if (kinds > 0) add_to_bins(h, tiles, ds, first, first_key, key);
    }
    __syncthreads();
  }
  dquery.multiply(h.scale, h.scale);
  dquery.store(h.query_rows(a.dquery, first));
  // The two threads that share a row write every other kind.
  const int row = first + warp_start() + Accumulator::row(threadIdx.x % 2);
  for (int kind = threadIdx.x % 4 / 2; kind < kinds && row < h.queries; kind += 2) {
    const float *bins = tiles.bins(h) + kind * BLOCK;
    const bool has_keys = last_key_seen(h, first, ATTENTION_TILE) > 0;  // or else no barrier was passed
    write(a.dbias, h.head_at(row) * kinds + kind, has_keys ? bins[threadIdx.x] + bins[threadIdx.x ^ 2] : 0);
  }
  __syncthreads();
}

template <int D>
__device__ inline void gradient_of_keys(const attention_grad_args &a, const Head &h, int first_key) {
  AttentionTiles<D> &tiles = *(AttentionTiles<D> *)dynamic_shared();
  const OwnRows<D> key(h.key_rows(a.in.key, first_key)), value(h.key_rows(a.in.value, first_key));
  OwnSums<D> dkey{}, dvalue{};
  for (int first = 0; first < h.queries; first += ATTENTION_TILE) {
    if (last_key_seen(h, first, ATTENTION_TILE) <= first_key) continue;
    load_query_statistics(a, h, first, tiles);
    tiles.load(h, h.query_rows(a.in.query, first), h.query_rows(a.dy, first), first, first_key);
    for (int query = 0; query < least<int>(h.queries - first, ATTENTION_TILE); query += 16) {
      if (last_key_seen(h, first + query, 16) <= first_key + warp_start()) continue;
      Accumulator s = key.dots(tiles.first, query), ds = value.dots(tiles.second, query);
      tiles.template make_scores<true>(s, h, first, first_key, query, warp_start());
      UNROLLED(p, 4) UNROLLED(k, 2) {
        const int row = query + s.column(p) + k;
        s.at(p, k) = approximate_exp2(s.at(p, k) - tiles.log_sum[row]);
        ds.at(p, k) = s.at(p, k) * (ds.at(p, k) - tiles.expected[row]);
      }
      dvalue.add(s, tiles.second, query);
      dkey.add(ds, tiles.first, query);
    }
    __syncthreads();
  }
  dkey.multiply(h.scale, h.scale);
  dkey.store(h.key_rows(a.dkey, first_key));
  dvalue.store(h.key_rows(a.dvalue, first_key));
}

template <int D>
__device__ void tiled_attention_grad(const Tiled<attention_grad_args> &a) {
  if (clears_padding()) {
    const int queries = a.in.query_offsets[a.in.segments], keys = a.in.key_offsets[a.in.segments];
    clear_padding(a.dquery, queries, a.in.query_rows, a.in.width);
    clear_padding(a.dbias, queries, a.in.query_rows, a.in.heads * a.in.kind_count);
    clear_padding(a.dkey, keys, a.in.key_rows, a.in.width);
    return clear_padding(a.dvalue, keys, a.in.key_rows, a.in.width);
  }
  const int query_tiles = a.query_tiles, key_tiles = a.key_tiles;
  const Head h(a.in, query_tiles + key_tiles);
  if (h.tile < query_tiles) {
    for (int tile = h.tile; tile * ATTENTION_TILE < h.queries; tile += query_tiles)
      gradient_of_queries<D>(a, h, tile * ATTENTION_TILE);
  } else {
    for (int tile = h.tile - query_tiles; tile * ATTENTION_TILE < h.keys; tile += key_tiles)
      gradient_of_keys<D>(a, h, tile * ATTENTION_TILE);
  }
}
KERNEL(tiled_attention_grad_32, Tiled<attention_grad_args>, 2) { tiled_attention_grad<32>(a); }
KERNEL(tiled_attention_grad_64, Tiled<attention_grad_args>, 1) { tiled_attention_grad<64>(a); }
