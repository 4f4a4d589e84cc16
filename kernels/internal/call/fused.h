// The kernels that only a GPU offers. Each does the work of several in arguments.h, whose conventions hold.
//
// A tensor of activations may hold bfloat16: its address then has BF16_TAG added, and its width is a
// multiple of 8. Parameters, their gradients and statistics are always fp32.
//
// A call of fused_sum, product, chunk_sums, cast, weight_partials, weight_totals, segment_max or a softmax
// may hold several lists of arguments end to end. They must be independent, and share one launch.
#pragma once
#include "arguments.h"

enum { BF16_TAG = 1, MAX_TERMS = 5, MAX_TILED_KINDS = 32 };

// A block works on TILE_COLUMNS columns, so a layer norm fuses only into rows no wider than that.
// Column sums need two rows for every FEWEST_TILE_ROWS, and a deep product's scratch has SLICED_ROWS.
enum { TILE_COLUMNS = 128, FEWEST_TILE_ROWS = 32, SLICED_ROWS = 16384 };

// One of the matrices that a fused kernel adds up: x or, given links, x gathered as in segment_sum.
typedef struct {
  const float *x;
  const int32_t *offsets, *columns;  // optional, together
  // For a sum, optionally what chunk_sums made of the links. For a product, the weights as in linear_args:
  // in fp32, or as cast made them.
  const float *with;
  float *gathered;  // for a product with links: room for the gathered x, filled at least if keeps_gathered
  int64_t x_rows, depth, keeps_gathered;
} fused_term;

// fused_sum adds up its terms, whose width is a multiple of 8. product multiplies each by its weights first.
// Then both take these steps on each row, leaving out those whose tensors are absent:
//
//   add scale * bias, as in linear_args
//   dropout, given keys
//   layer norm's gradient, given norm_scale, with y the norm's result
//   add base
//   multiply by factor
//   the activation or, with `sloped`, its slope where it gave y
//   write out
//   layer norm, into normed and row_scale
//   or else column_sums over the live rows, for a batch norm: of out and of its square or, given mean,
//     of out and of out * (y - mean)
typedef struct {
  int64_t rows, width, terms, transposed, activation, sloped, salt;
  double rate, factor, epsilon;
  float *out, *normed, *row_scale, *column_sums;
  float *scratch;  // optional; lets a deep product with one term split its depth among blocks
  const float *bias, *scale, *base, *y, *norm_scale, *mean;
  const uint32_t *keys;
  const int32_t *live;
  row_groups groups;
  fused_term term[MAX_TERMS];
} fused_args;

// These take `scratch` as an input: the column_sums of the kernel that wrote x, or dy.
typedef batch_norm_args summed_batch_norm_args;
typedef batch_norm_grad_args summed_batch_norm_grad_args;

// Sums x[columns[i]] over each whole run of SMALL_CHUNK links, and of LARGE_CHUNK, so that a row with many
// links can add a few of those instead. `out` has CHUNK_SUM_ROWS rows for each large chunk: the small ones'
// sums, and then its own. `rows` is that of the offsets, and there are at most `chunks` large chunks.
enum { SMALL_CHUNK = 16, LARGE_CHUNK = 256, CHUNK_SUM_ROWS = LARGE_CHUNK / SMALL_CHUNK + 1 };
typedef struct {
  float *out;
  const float *x;
  const int32_t *offsets, *columns;
  int64_t rows, width, chunks;
} chunk_sums_args;

// out = x in bfloat16, with each row padded with zeros to a multiple of 8.
typedef struct {
  float *out;
  const float *x;
  int64_t rows, width;
} cast_args;

// linear_grad in two steps. Each group's rows are cut into slices of slice_rows, and each slice leaves
// [depth + 1, width] in `partials`: its share of dw and, if has_bias, of dbias.
typedef struct {
  float *partials;
  const float *x, *dy;
  const float *scale;  // optional
  int64_t has_bias, slice_rows, depth, width;
  row_groups groups;
} weight_partials_args;

typedef struct {
  float *dw;
  float *dbias;  // optional
  const float *partials;
  const float *dw_base, *dbias_base;  // optional
  int64_t slice_rows, depth, width;
  row_groups groups;
} weight_totals_args;

// Attention on tensor cores. A head's width is a multiple of 8, and there are at most MAX_TILED_KINDS kinds.
typedef attention_args tiled_attention_args;
typedef attention_grad_args tiled_attention_grad_args;

// clang-format off
#define EACH_FUSED_KERNEL(X) \
  X(fused_sum, fused) X(product, fused) X(summed_batch_norm, summed_batch_norm) \
  X(summed_batch_norm_grad, summed_batch_norm_grad) X(chunk_sums, chunk_sums)
#define EACH_TENSOR_CORE_KERNEL(X) \
  X(cast, cast) X(weight_partials, weight_partials) X(weight_totals, weight_totals) \
  X(tiled_attention, tiled_attention) X(tiled_attention_grad, tiled_attention_grad)
// clang-format on
