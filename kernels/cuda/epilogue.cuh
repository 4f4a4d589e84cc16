// What fused_sum and product do with rows once they have added them up; fused.h lists the steps.
#pragma once
#include "activations.cuh"
#include "column_sums.cuh"
#include "dropout.cu"

// A thread's 8 columns of ROWS rows, BLOCK_ROWS apart. It takes each step for all of them at once, so that
// their loads overlap and they share the choice of steps.
template <int ROWS>
struct Epilogue {
  static constexpr int N = 8;
  const fused_args &a;
  // Past the width or the last row, a thread repeats the last ones and writes nothing. That spares each load
  // a test, and keeps the warp whole for its shuffles.
  const int width, column;
  const bool inside;
  int first_row, last_row;
  Pack<N> x[ROWS];

  __device__ Epilogue(const fused_args &a, int first_column)
      : a(a),
        width(a.width),
        column(least(first_column + row_lane() * N, width - N)),
        inside(first_column + row_lane() * N < width) {}

  __device__ int row(int i) const { return least(first_row + i * BLOCK_ROWS, last_row); }
  __device__ bool writes(int i) const { return inside && first_row + i * BLOCK_ROWS <= last_row; }
  __device__ float row_mean(float sum) const {
    return __fdividef(lanes_sum<ROW_LANES>(inside ? sum : 0), width);
  }

  // Calls `use` with each row's number and this thread's part of it in a tensor.
  template <class Use>
  __device__ void with_rows_of(const float *tensor, Use use) const {
    if (is_bf16(tensor)) {
      const bf16 *from = (const bf16 *)address_of(tensor, column);
      Words<N / 2> words[ROWS];
      UNROLLED(i, ROWS) words[i] = *(const Words<N / 2> *)(from + int64_t(row(i)) * width);
      UNROLLED(i, ROWS) use(i, widened(words[i]));
    } else {
      UNROLLED(i, ROWS) use(i, load<N>(tensor + column + int64_t(row(i)) * width));
    }
  }

  __device__ void write_rows(float *tensor, const Pack<N> (&rows)[ROWS]) const {
    if (is_bf16(tensor)) {
      bf16 *to = (bf16 *)address_of(tensor, column);
      UNROLLED(i, ROWS) {
        if (writes(i)) *(Words<N / 2> *)(to + int64_t(row(i)) * width) = narrowed(rows[i]);
      }
    } else {
      UNROLLED(i, ROWS) {
        if (writes(i)) store(tensor + column + int64_t(row(i)) * width, rows[i]);
      }
    }
  }

  __device__ void add_bias(int group) {
    const Pack<N> bias = load<N>(a.bias + group * width + column);
    UNROLLED(i, ROWS) {
      const float scale = a.scale ? a.scale[row(i)] : 1;
      EACH_LANE(k) x[i].v[k] += scale * bias.v[k];
    }
  }

  __device__ void layer_norm_grad() {
    float scale[ROWS];
    UNROLLED(i, ROWS) scale[i] = a.norm_scale[row(i)];
    with_rows_of(a.y, [&](int i, const Pack<N> &y) {
      float sum = 0, products = 0;
      EACH_LANE(k) sum += x[i].v[k], products += x[i].v[k] * y.v[k];
      const float mean = row_mean(sum), along = row_mean(products);
      EACH_LANE(k) x[i].v[k] = (x[i].v[k] - mean - along * y.v[k]) * scale[i];
    });
  }

  __device__ void layer_norm() {
    UNROLLED(i, ROWS) {
      float sum = 0, squares = 0;
      EACH_LANE(k) sum += x[i].v[k];
      const float mean = row_mean(sum);
      EACH_LANE(k) x[i].v[k] -= mean, squares += x[i].v[k] * x[i].v[k];
      const float scale = rsqrtf(row_mean(squares) + float(a.epsilon));
      EACH_LANE(k) x[i].v[k] *= scale;
      if (writes(i) && row_lane() == 0) a.row_scale[row(i)] = scale;
    }
    write_rows(a.normed, x);
  }

  __device__ void add_to_column_sums(ColumnSums<N> &sums) {
    const int live = *a.live;
    UNROLLED(i, ROWS) {
      // The norm will read what was stored, so it needs the statistics of that.
      if (is_bf16(a.out)) x[i] = widened(narrowed(x[i]));
      if (!writes(i) || row(i) >= live) x[i] = {};
    }
    if (a.mean) {
      const Pack<N> mean = load<N>(a.mean + column);
      with_rows_of(a.y, [&](int i, const Pack<N> &y) { sums.add(x[i], centred(y, mean)); });
    } else {
      UNROLLED(i, ROWS) sums.add(x[i], x[i]);
    }
  }

  // Finishes x, which holds the rows from `first` on, as far as `last`. The whole warp must call this.
  __device__ void finish(int first, int last, int group, bool roughly, ColumnSums<N> &sums) {
    first_row = first, last_row = last;
    if (a.bias) add_bias(group);
    if (a.keys) {
      const Dropout drop(a);
      UNROLLED(i, ROWS) x[i] = drop(x[i], row(i), column);
    }
    if (a.norm_scale) layer_norm_grad();
    if (a.base) with_rows_of(a.base, [&](int i, const Pack<N> &base) { x[i] += base; });
    if (const float factor = a.factor; factor != 1) {
      UNROLLED(i, ROWS) EACH_LANE(k) x[i].v[k] *= factor;
    }
    if (a.sloped) {
      with_rows_of(a.y, [&](int i, const Pack<N> &y) { multiply_by_slope(x[i], y, a.activation); });
    } else if (a.activation != ACTIVATION_NONE) {
      UNROLLED(i, ROWS) activate(x[i], a.activation, roughly);
    }
    write_rows(a.out, x);
    if (a.column_sums) {
      add_to_column_sums(sums);
    } else if (a.normed) {
      layer_norm();
    }
  }
};
