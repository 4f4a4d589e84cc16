// The gated linear unit, flat over [rows, width]. Backward computes the gate again.
#include "activations.cuh"
#include "types.cuh"

KERNEL(glu, glu_args) {
  const Element e = flat_element<1>(a.width);
  if (e.row >= a.rows) return;
  const int64_t at = e.at + e.row * a.width;
  write(a.out, e.at, read(a.x, at) * sigmoid(read(a.x, at + a.width)));
}

KERNEL(glu_grad, glu_grad_args) {
  const Element e = flat_element<1>(a.width);
  if (e.row >= a.rows) return;
  const int64_t at = e.at + e.row * a.width;
  const float gate = sigmoid(read(a.x, at + a.width)), dvalue = read(a.dy, e.at) * gate;
  write(a.dx, at, dvalue);
  write(a.dx, at + a.width, dvalue * read(a.x, at) * (1 - gate));
}
