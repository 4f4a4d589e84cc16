// The kernels that every device offers, and their arguments in slot order.
//
// Each field fills one 8-byte slot. Matrices are packed row by row, and indices are 32-bit.
// A field marked "optional" may be null. `base` is added to the result, which lets a gradient
// accumulate without a pass of its own. The first output may be the very input that is marked
// "reusable"; no other output overlaps an input, except where a kernel updates in place.
#pragma once
#include <stdint.h>

enum { ACTIVATION_NONE, ACTIVATION_TANH, ACTIVATION_ELU, ACTIVATION_RELU };

// `scratch` has SCRATCH_ROWS rows of the kernel's width, for partial sums.
enum { MAX_GROUPS = 8, SCRATCH_ROWS = 512, MAX_SLOTS = 24, MAX_HEAD_WIDTH = 64, MAX_LSTM_WIDTH = 512 };

// Consecutive runs of rows, each with weights of its own.
typedef struct {
  int64_t count, ends[MAX_GROUPS];
} row_groups;

// out[r] = activation(base[r] + the sum of x[columns[i]] for i in [offsets[r], offsets[r+1])).
typedef struct {
  float *out;
  const float *x;
  const int32_t *offsets, *columns;
  const float *base;  // optional, reusable
  int64_t rows, width, activation;
} segment_sum_args;

// out[r] = base[r] + the sum of weights[link] * x[columns[i]] for i in [offsets[r], offsets[r+1]), where link
// is order[i], or i without an order. weights is [links, heads], and a head has an equal share of the
// columns.
typedef struct {
  float *out;
  const float *x, *weights;
  const int32_t *offsets, *columns;
  const int32_t *order;  // optional
  const float *base;     // optional, reusable
  int64_t rows, width, heads;
} weighted_sum_args;

// out[i][head] = the dot product of y[r] and x[columns[i]] over the head's columns, for i in
// [offsets[r], offsets[r+1]). links is offsets[rows].
typedef struct {
  float *out;
  const float *y, *x;
  const int32_t *offsets, *columns;
  int64_t rows, links, width, heads;
} link_dots_args;

// A softmax of each column over rows [offsets[s], offsets[s+1]). Rows past the last segment get zero.
typedef struct {
  float *out;
  const float *x;
  const int32_t *offsets;
  int64_t segments, rows, width;
} segment_softmax_args;

typedef struct {
  float *dx;
  const float *dy, *y;
  const int32_t *offsets;
  int64_t segments, rows, width;
} segment_softmax_grad_args;

// out[s] = the column maxima of rows [offsets[s], offsets[s+1]) of x, and winner[s]
// the first row that has each. An empty segment gives 0 and -1.
typedef struct {
  float *out;
  int32_t *winner;
  const float *x;
  const int32_t *offsets;
  int64_t segments, width;
} segment_max_args;

typedef struct {
  float *dx;
  const float *dy;
  const int32_t *winner;
  const float *base;  // optional, reusable
  int64_t segments, rows, width;
} segment_max_grad_args;

// As a linear's `transposed`, this also promises that each group's result is a symmetric matrix.
// A back end may then compute one triangle, and copy it to the other.
#define TRANSPOSED_SYMMETRIC 2

// out = activation(x W[g] + scale * bias[g] + base) for the rows of each group g.
// W[g] is [depth, width], or [width, depth] when transposed. Given `activated`, the sum is
// multiplied instead by the activation's slope where it gave those values, and has no bias.
typedef struct {
  float *out;
  const float *x, *w;
  const float *bias, *scale;  // optional; scale has one value per row
  const float *base;          // optional, reusable
  const float *activated;     // optional
  int64_t depth, width, transposed, activation;
  row_groups groups;
} linear_args;

// dw[g] = dw_base[g] + x' dy and dbias[g] = dbias_base[g] + scale' dy over the rows of group g.
typedef struct {
  float *dw;
  float *dbias, *scratch;  // optional, together
  const float *x, *dy;
  const float *scale, *dw_base, *dbias_base;  // optional
  int64_t depth, width;
  row_groups groups;
} linear_grad_args;

// Normalises each column. In training it uses the batch's statistics and moves the running
// ones in place. `saved` gets two rows: the mean and 1 / standard deviation. Rows from
// live[0] on are padding: they count for nothing, and become zero.
//
// Given keys, dropout follows: it zeroes the elements where mix(mix(keys[row] ^ salt) +
// column * MIX_COLUMN) is under rate * 2^32, and scales the rest by 1 / (1 - rate).
//
// Several ranks take two calls. Given `own`, it only measures: of three rows for each rank, this
// rank's get the count, mean and variance, and the others zeros. Given `all`, the sum of that
// over the ranks, it pools those statistics, and measures nothing.
typedef struct {
  float *out, *saved, *scratch;
  float *own;  // optional
  const float *x, *gain, *shift;
  float *running_mean, *running_variance;
  const int32_t *live;
  const uint32_t *keys;  // optional
  const float *all;      // optional
  int64_t rows, width, salt;
  double rate;
  int64_t training;
  double momentum, epsilon;
  int64_t rank, ranks;
} batch_norm_args;

// dx is also multiplied by the slope of the activation that gave x.
//
// Given `own`, it leaves dx alone, and puts three rows there: dshift, dgain and the count.
// Given `all`, the sum of that over the ranks, it computes dx alone.
typedef struct {
  float *dx, *dgain, *dshift, *scratch;
  float *own;       // optional
  const float *dy;  // reusable
  const float *x, *gain, *saved;
  const int32_t *live;
  const uint32_t *keys;  // optional
  const float *all;      // optional
  int64_t rows, width, salt;
  double rate;
  int64_t activation;
} batch_norm_grad_args;

// Gives each row mean 0 and variance 1. `scale` gets each row's 1 / standard deviation.
typedef struct {
  float *out, *scale;
  const float *x;
  int64_t rows, width;
  double epsilon;
} layer_norm_args;

typedef struct {
  float *dx;
  const float *dy, *y, *scale;
  const float *base;  // optional, reusable
  int64_t rows, width;
} layer_norm_grad_args;

// out = base + x, with batch norm's dropout applied to x.
typedef struct {
  float *out;
  const float *x;
  const float *base;  // optional, reusable
  const uint32_t *keys;
  int64_t rows, width, salt;
  double rate;
} dropout_args;

// Attention within segments: the queries of segment s see its keys alone. A head has an equal
// share of the columns, at most MAX_HEAD_WIDTH, and its scores are divided by the share's root.
//
// Given kinds, each pair of a query and a key has a byte, at kind_offsets[s] + query * keys + key,
// and bias[query][head][kind] is added to its score. If causal, the last query sees every key,
// and each earlier query one fewer. Rows past the last segment are padding.
typedef struct {
  const float *query, *key, *value;
  const float *bias;  // optional, with the next two
  const uint8_t *kinds;
  const int32_t *kind_offsets, *query_offsets, *key_offsets;
  int64_t segments, query_rows, key_rows, width, heads, kind_count, causal;
} attention_inputs;

// log_sum is [query rows, heads]. Padding, and a query that sees no key, get zeros.
typedef struct {
  float *out, *log_sum;
  attention_inputs in;
} attention_args;

// `expected` is room for [query rows, heads].
typedef struct {
  float *dquery, *dkey, *dvalue, *dbias, *expected;
  const float *dy, *out, *log_sum;
  attention_inputs in;
} attention_grad_args;

// Every pair of a query and a key of the same segment, numbered query by query. Those of query q start at
// pair_offsets[q]. Queries, keys and pairs past the last segment are padding, and get zeros in every result.
typedef struct {
  const int32_t *query_offsets, *key_offsets, *pair_offsets;
  int64_t segments, query_rows, key_rows, pairs, width;
} pair_layout;

// out[pair] = the dot product of its query and its key.
typedef struct {
  float *out;
  const float *query, *key;
  pair_layout in;
} pair_dots_args;

// out[query] = the sum of weights[pair] * x[key] over its pairs. If transposed, queries and keys swap roles.
typedef struct {
  float *out;
  const float *weights, *x;
  int64_t transposed;
  pair_layout in;
} pair_sums_args;

// out[pair] = the dot product of a vector and tanh(query + key).
typedef struct {
  float *out;
  const float *query, *key, *vector;
  pair_layout in;
} additive_scores_args;

// dvector has a row for each query, and their sum is the gradient.
typedef struct {
  float *dquery, *dkey, *dvector;
  const float *dy, *query, *key, *vector;
  pair_layout in;
} additive_scores_grad_args;

// out = base + x * y, element by element.
typedef struct {
  float *out;
  const float *x, *y;
  const float *base;  // optional, reusable
  int64_t rows, width;
} multiply_args;

// out = activation(factor * (x + y)).
typedef struct {
  float *out;
  const float *x;  // reusable
  const float *y;  // optional
  int64_t rows, width, activation;
  double factor;
} combine_args;

// out[r] = activation(x[r] + bias).
typedef struct {
  float *out;
  const float *x;  // reusable
  const float *bias;
  int64_t rows, width, activation;
} add_bias_args;

// out = the sum of x's rows.
typedef struct {
  float *out, *scratch;
  const float *x;
  int64_t rows, width;
} column_sums_args;

// Rounds x in place, to values that bfloat16 holds.
typedef struct {
  float *x;
  int64_t rows, width;
} round_bf16_args;

// dx = dy * the activation's slope where it gave y.
typedef struct {
  float *dx;
  const float *dy;  // reusable
  const float *y;
  int64_t rows, width, activation;
} activation_grad_args;

// The gates of a GRU. Both projections are [rows, 3 * width]: reset, update, candidate.
// A row whose mask is 0 keeps its state.
typedef struct {
  float *out;
  const float *from_input, *from_state, *state;
  const float *mask;  // optional
  int64_t rows, width;
} gru_args;

typedef struct {
  float *dfrom_input, *dfrom_state, *dstate;
  const float *dy, *from_input, *from_state, *state;
  const float *mask;  // optional
  int64_t rows, width;
} gru_grad_args;

// An LSTM over each sequence of rows, in one direction or two. The second reads each sequence backwards.
// A direction's weights are [width, 4 * width], for the input gate, forget gate, candidate and output gate.
// A state has `width` columns for each direction. Rows past the last sequence are padding, and get zeros.
typedef struct {
  const float *weights[2];
  const float *first_hidden, *first_cell;  // optional; a row for each sequence
  const int32_t *offsets;
  int64_t sequences, rows, width, directions;
} lstm_inputs;

// from_input is each direction's projection of the input, with the bias. `out` and `cells` get the state
// after each row, and `gates` the four gates of each direction, which the gradient needs.
typedef struct {
  float *out, *last_hidden, *last_cell, *cells, *gates;
  const float *from_input[2];
  lstm_inputs in;
} lstm_args;

// `previous` gets the hidden state before each row. The weights' gradient is previous' dfrom_input.
typedef struct {
  float *dfrom_input[2], *previous[2];
  float *dfirst_hidden, *dfirst_cell;           // optional
  const float *dy, *dlast_hidden, *dlast_cell;  // optional
  const float *out, *cells, *gates;
  lstm_inputs in;
} lstm_grad_args;

// x is [rows, 2 * width], and out = its first half * sigmoid(its second half).
typedef struct {
  float *out;
  const float *x;
  int64_t rows, width;
} glu_args;

typedef struct {
  float *dx;
  const float *dy, *x;
  int64_t rows, width;
} glu_grad_args;

// One softmax per row, over its `classes` dense scores followed by its segment of the
// ragged scores. loss = log_sum - the target's score, or 0 where the target is -1.
// Without targets, loss = log_sum. A row without scores has log_sum 0.
typedef struct {
  float *loss, *log_sum;
  const float *dense, *ragged;  // either is optional
  const int32_t *offsets, *target;
  int64_t rows, classes;
} softmax_loss_args;

// Ragged rows past the last segment are padding, and get zero.
typedef struct {
  float *ddense, *dragged;
  const float *dloss, *log_sum, *dense, *ragged;
  const int32_t *offsets, *target;
  int64_t rows, classes, ragged_rows;
} softmax_loss_grad_args;

// out[0] = the Euclidean norm of x. Scratch has width 1.
typedef struct {
  float *out, *scratch;
  const float *x;
  int64_t count;
} norm_args;

// What changes from step to step lives in device memory.
typedef struct {
  float rate, beta1, beta2, epsilon;
  float correction1, correction2;  // 1 / (1 - beta^step)
  float clip;                      // largest gradient norm; 0 for none
  float coupled_decay, decoupled_decay;
} adam_settings;

// Updates weights and both moments in place, unless the norm is not finite.
// Only the first `decayed` weights decay.
typedef struct {
  float *weights, *mean, *square;
  const float *gradient, *norm;
  const adam_settings *settings;
  int64_t count, decayed;
} adam_args;

typedef struct {
  float x_factor, y_factor;
  float clip;  // the largest norm that x may have; 0 for no limit
} blend_settings;

// out = x_factor * min(1, clip / norm) * x + y_factor * y. y may be null, and so may norm if clip is 0.
// out may be y.
typedef struct {
  float *out;
  const float *x, *y, *norm;
  const blend_settings *settings;
  int64_t count;
} blend_args;

// Not an op: does about `operations` of arithmetic on registers alone, to measure the
// device's peak. What it leaves in out[0] means nothing.
typedef struct {
  float *out;
  int64_t operations;
} peak_args;

// The dropout hash's constants.
#define MIX_FIRST 0x7feb352du
#define MIX_SECOND 0x846ca68bu
#define MIX_COLUMN 0x9e3779b9u

// clang-format off
#define EACH_KERNEL(X) \
  X(segment_sum) X(segment_max) X(segment_max_grad) X(linear) X(linear_grad) X(batch_norm) X(batch_norm_grad) \
  X(combine) X(activation_grad) X(gru) X(gru_grad) X(softmax_loss) X(softmax_loss_grad) X(norm) X(adam) X(peak) \
  X(layer_norm) X(layer_norm_grad) X(dropout) X(attention) X(attention_grad) X(multiply) X(round_bf16) \
  X(weighted_sum) X(link_dots) X(segment_softmax) X(segment_softmax_grad) X(add_bias) X(column_sums) X(blend) \
  X(lstm) X(lstm_grad) X(glu) X(glu_grad) X(pair_dots) X(pair_sums) X(additive_scores) X(additive_scores_grad)
// clang-format on
