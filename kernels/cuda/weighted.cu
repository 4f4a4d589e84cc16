// Products with a sparse matrix whose links have weights, and the softmax that gives attention's weights.
// All are flat and in fp32. A thread walks its row's links in order, so a hub takes as long as its links.
#include "common.cuh"

// weighted_sum, a thread for each element of the result. Moves about 4 * (links + rows) * width bytes.
KERNEL(weighted_sum, weighted_sum_args) {
  const Element e = flat_element<1>(a.width);
  if (e.row >= a.rows) return;
  const int head = int(e.column) / (int(a.width) / int(a.heads));
  float sum = a.base ? a.base[e.at] : 0;
  for (int i = a.offsets[e.row]; i < a.offsets[e.row + 1]; i++)
    sum += a.weights[(a.order ? a.order[i] : i) * a.heads + head] * a.x[a.columns[i] * a.width + e.column];
  a.out[e.at] = sum;
}

// link_dots, a thread for each link and head. It finds the link's row by bisection.
KERNEL(link_dots, link_dots_args) {
  const Element e = flat_element<1>(a.heads);
  if (e.row >= a.links) return;
  int row = 0;
  for (int last = a.rows - 1; row < last;) {
    const int middle = (row + last) / 2;
    if (e.row < a.offsets[middle + 1]) {
      last = middle;
    } else {
      row = middle + 1;
    }
  }
  const int head_width = int(a.width) / int(a.heads);
  const float *y = a.y + row * a.width + e.column * head_width;
  const float *x = a.x + a.columns[e.row] * a.width + e.column * head_width;
  float sum = 0;
  for (int c = 0; c < head_width; c++) sum += y[c] * x[c];
  a.out[e.at] = sum;
}

// segment_softmax, a thread for each segment and column. The grid also covers the rows, to clear the padding.
KERNEL(segment_softmax, segment_softmax_args) {
  const Element e = flat_element<1>(a.width);
  if (e.row >= a.offsets[a.segments] && e.row < a.rows) a.out[e.at] = 0;
  if (e.row >= a.segments) return;
  const int64_t first = a.offsets[e.row] * a.width + e.column, last = a.offsets[e.row + 1] * a.width;
  float top = -INFINITY, sum = 0;
  for (int64_t at = first; at < last; at += a.width) top = fmaxf(top, a.x[at]);
  for (int64_t at = first; at < last; at += a.width) sum += expf(a.x[at] - top);
  for (int64_t at = first; at < last; at += a.width) a.out[at] = expf(a.x[at] - top) / sum;
}

KERNEL(segment_softmax_grad, segment_softmax_grad_args) {
  const Element e = flat_element<1>(a.width);
  if (e.row >= a.offsets[a.segments] && e.row < a.rows) a.dx[e.at] = 0;
  if (e.row >= a.segments) return;
  const int64_t first = a.offsets[e.row] * a.width + e.column, last = a.offsets[e.row + 1] * a.width;
  float mean = 0;
  for (int64_t at = first; at < last; at += a.width) mean += a.y[at] * a.dy[at];
  for (int64_t at = first; at < last; at += a.width) a.dx[at] = a.y[at] * (a.dy[at] - mean);
}
