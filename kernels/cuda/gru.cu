// The gates of a GRU cell, flat over [rows, width]. Backward computes them again.
#include "common.cuh"

__device__ inline float sigmoid(float x) { return 1 / (1 + expf(-x)); }

struct Gates {
  int64_t at;  // of the reset gate; the others follow a width apart
  float reset, update, remembered, candidate, mask;

  template <class Args>
  __device__ Gates(const Args &a, Element e) : at(3 * e.row * a.width + e.column) {
    reset = sigmoid(a.from_input[at] + a.from_state[at]);
    update = sigmoid(a.from_input[at + a.width] + a.from_state[at + a.width]);
    remembered = a.from_state[at + 2 * a.width];
    candidate = tanhf(a.from_input[at + 2 * a.width] + reset * remembered);
    mask = a.mask ? a.mask[e.row] : 1;
  }
};

KERNEL(gru, gru_args) {
  const Element e = flat_element<1>(a.width);
  if (e.row >= a.rows) return;
  const Gates g(a, e);
  a.out[e.at] = a.state[e.at] + g.mask * (1 - g.update) * (g.candidate - a.state[e.at]);
}

KERNEL(gru_grad, gru_grad_args) {
  const Element e = flat_element<1>(a.width);
  if (e.row >= a.rows) return;
  const Gates g(a, e);
  const float taken = a.dy[e.at] * g.mask * (1 - g.update),
              dcandidate = taken * (1 - g.candidate * g.candidate);
  a.dstate[e.at] = a.dy[e.at] - taken;
  a.dfrom_input[g.at] = a.dfrom_state[g.at] = dcandidate * g.remembered * g.reset * (1 - g.reset);
  a.dfrom_input[g.at + a.width] = a.dfrom_state[g.at + a.width] =
      taken * g.update * (a.state[e.at] - g.candidate);
  a.dfrom_input[g.at + 2 * a.width] = dcandidate;
  a.dfrom_state[g.at + 2 * a.width] = dcandidate * g.reset;
}
