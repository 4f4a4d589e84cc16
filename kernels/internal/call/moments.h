// The arithmetic of batch norm's statistics, which every device shares. A call handles one column.
#pragma once
#include "arguments.h"

#ifndef ON_DEVICE
#define ON_DEVICE static inline
#endif

typedef struct {
  double count, mean, variance;
} moments;

// The sums are taken about a pivot, such as the first row, so that a large mean does not swamp the variance.
ON_DEVICE moments moments_of(const batch_norm_args *a, double pivot, double sum, double squares) {
  moments m = {(double)*a->live, 0, 0};
  if (m.count > 0) {
    const double offset = sum / m.count, variance = squares / m.count - offset * offset;
    m.mean = pivot + offset;
    m.variance = variance < 0 ? 0 : variance;
  }
  return m;
}

// Without `all`, these are the moments of no rows.
ON_DEVICE moments pooled_moments(const batch_norm_args *a, int64_t c) {
  moments m = {0, 0, 0};
  for (int64_t rank = 0; a->all && rank < a->ranks; rank++) {
    const float *theirs = a->all + 3 * rank * a->width + c;
    if (theirs[0] == 0) continue;
    m.count += theirs[0];
    const double share = theirs[0] / m.count, gap = theirs[a->width] - m.mean;
    m.mean += share * gap;
    m.variance += share * (theirs[2 * a->width] - m.variance + (1 - share) * gap * gap);
  }
  return m;
}

// Passes the moments on to the other ranks, or else normalises by them. Those of no rows stand for the
// running ones.
ON_DEVICE void use_moments(const batch_norm_args *a, int64_t c, moments m) {
  if (a->own) {
    for (int64_t row = 0; row < 3 * a->ranks; row++) a->own[row * a->width + c] = 0;
    float *own = a->own + 3 * a->rank * a->width + c;
    own[0] = m.count, own[a->width] = m.mean, own[2 * a->width] = m.variance;
    return;
  }
  if (m.count > 0) {
    const double unbiased = m.count > 1 ? m.variance * m.count / (m.count - 1) : m.variance;
    a->running_mean[c] += a->momentum * (m.mean - a->running_mean[c]);
    a->running_variance[c] += a->momentum * (unbiased - a->running_variance[c]);
  } else {
    m.mean = a->running_mean[c], m.variance = a->running_variance[c];
  }
  a->saved[c] = m.mean;
  a->saved[a->width + c] = 1 / sqrt(m.variance + a->epsilon);
}

ON_DEVICE void use_gradient_sums(const batch_norm_grad_args *a, int64_t c, double sum, double products) {
  a->dshift[c] = sum;
  a->dgain[c] = products * a->saved[a->width + c];
  if (a->own)
    a->own[c] = a->dshift[c], a->own[a->width + c] = a->dgain[c], a->own[2 * a->width + c] = *a->live;
}
