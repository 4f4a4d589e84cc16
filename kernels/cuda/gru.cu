// The gates of a GRU cell, flat over [rows, width]. Backward computes them again.
#include "activations.cuh"
#include "types.cuh"

struct Gates {
  int64_t at;  // of the reset gate; the others follow a width apart
  float state, reset, update, remembered, candidate, mask;

  template <class Args>
  __device__ Gates(const Args &a, Element e) : at(3 * e.row * a.width + e.column) {
    float input[3], own[3];
    UNROLLED(i, 3) input[i] = read(a.from_input, at + i * a.width);
    UNROLLED(i, 3) own[i] = read(a.from_state, at + i * a.width);
    state = read(a.state, e.at);
    mask = a.mask ? a.mask[e.row] : 1;
    reset = sigmoid(input[0] + own[0]);
    update = sigmoid(input[1] + own[1]);
    remembered = own[2];
    candidate = tanhf(input[2] + reset * remembered);
  }
};

KERNEL(gru, gru_args) {
  const Element e = flat_element<1>(a.width);
  if (e.row >= a.rows) return;
  const Gates g(a, e);
  write(a.out, e.at, g.state + g.mask * (1 - g.update) * (g.candidate - g.state));
}

KERNEL(gru_grad, gru_grad_args) {
  const Element e = flat_element<1>(a.width);
  if (e.row >= a.rows) return;
  const float dy = read(a.dy, e.at);
  const Gates g(a, e);
  const float taken = dy * g.mask * (1 - g.update), dcandidate = taken * (1 - g.candidate * g.candidate);
  const float dinput[3] = {dcandidate * g.remembered * g.reset * (1 - g.reset),
                           taken * g.update * (g.state - g.candidate), dcandidate};
  write(a.dstate, e.at, dy - taken);
  UNROLLED(i, 3) {
    write(a.dfrom_input, g.at + i * a.width, dinput[i]);
    write(a.dfrom_state, g.at + i * a.width, i == 2 ? dcandidate * g.reset : dinput[i]);
  }
}
