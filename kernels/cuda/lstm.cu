// An LSTM in fp32, a block for each sequence and direction, with the loop over time inside the kernel. The
// state stays in shared memory, and every step reads the weights, 16 * width^2 bytes, from the second-level
// cache.
#include "activations.cuh"

constexpr int GATES = 4;

// This block's sequence. After the last one comes a block whose rows are the padding.
struct Sequence {
  int width, directions, first, length;
  bool is_padding, reversed;
  const float *weights;

  __device__ Sequence(const lstm_inputs &in)
      : width(in.width),
        directions(in.directions),
        first(in.offsets[blockIdx.x]),
        is_padding(blockIdx.x == in.sequences),
        reversed(blockIdx.y == 1),
        weights(own(in.weights)) {
    length = (is_padding ? in.rows : in.offsets[blockIdx.x + 1]) - first;
  }

  // An index that is not a constant would move the arguments to local memory.
  template <class T>
  __device__ static T own(T const (&of)[2]) {
    return blockIdx.y == 0 ? of[0] : of[1];
  }

  __device__ int64_t row(int step) const { return first + (reversed ? length - 1 - step : step); }

  // Where the direction's columns start in a row of a state.
  __device__ int64_t state_at(int64_t row) const { return (row * directions + blockIdx.y) * width; }

  // Reads the sequence's row of an optional state.
  __device__ float initial(const float *state, int c) const {
    return state ? state[state_at(blockIdx.x) + c] : 0;
  }
};

#define EACH_COLUMN(c, width) for (int c = threadIdx.x; c < (width); c += BLOCK)

KERNEL(lstm, lstm_args) {
  __shared__ float hidden[MAX_LSTM_WIDTH], cell[MAX_LSTM_WIDTH], gates[GATES * MAX_LSTM_WIDTH];
  const Sequence s(a.in);
  const int width = s.width, wide = GATES * width;
  if (s.is_padding) {
    for (int step = 0; step < s.length; step++) {
      EACH_COLUMN(c, width) a.out[s.state_at(s.row(step)) + c] = 0;
    }
    return;
  }
  EACH_COLUMN(c, width) hidden[c] = s.initial(a.in.first_hidden, c), cell[c] = s.initial(a.in.first_cell, c);
  for (int step = 0; step < s.length; step++) {
    const int64_t row = s.row(step), at = s.state_at(row);
    __syncthreads();
    EACH_COLUMN(g, wide) {
      float sum = Sequence::own(a.from_input)[row * wide + g];
      for (int k = 0; k < width; k++) sum += hidden[k] * s.weights[k * wide + g];
      a.gates[GATES * at + g] = gates[g] = g / width == 2 ? tanhf(sum) : sigmoid(sum);
    }
    __syncthreads();
    EACH_COLUMN(c, width) {
      a.cells[at + c] = cell[c] = gates[width + c] * cell[c] + gates[c] * gates[2 * width + c];
      a.out[at + c] = hidden[c] = gates[3 * width + c] * tanhf(cell[c]);
    }
  }
  const int64_t at = s.state_at(blockIdx.x);
  EACH_COLUMN(c, width) a.last_hidden[at + c] = hidden[c], a.last_cell[at + c] = cell[c];
}

KERNEL(lstm_grad, lstm_grad_args) {
  __shared__ float carried[MAX_LSTM_WIDTH], dcells[MAX_LSTM_WIDTH], dgates[GATES * MAX_LSTM_WIDTH];
  const Sequence s(a.in);
  const int width = s.width, wide = GATES * width;
  float *dfrom_input = Sequence::own(a.dfrom_input), *previous = Sequence::own(a.previous);
  if (s.is_padding) {
    for (int step = 0; step < s.length; step++) {
      EACH_COLUMN(g, wide) dfrom_input[s.row(step) * wide + g] = 0;
      EACH_COLUMN(c, width) previous[s.row(step) * width + c] = 0;
    }
    return;
  }
  EACH_COLUMN(c, width) carried[c] = s.initial(a.dlast_hidden, c), dcells[c] = s.initial(a.dlast_cell, c);
  for (int step = s.length - 1; step >= 0; step--) {
    const int64_t row = s.row(step), at = s.state_at(row), before = s.state_at(s.row(step - 1));
    EACH_COLUMN(c, width) {
      const float *gates = a.gates + GATES * at + c;
      const float input = gates[0], forget = gates[width], candidate = gates[2 * width],
                  output = gates[3 * width];
      const float old_cell = step > 0 ? a.cells[before + c] : s.initial(a.in.first_cell, c);
      const float squashed = tanhf(a.cells[at + c]), dhidden = carried[c] + (a.dy ? a.dy[at + c] : 0);
      const float dcell = dcells[c] + dhidden * output * (1 - squashed * squashed);
      const float dsums[GATES] = {
          dcell * candidate * input * (1 - input), dcell * old_cell * forget * (1 - forget),
          dcell * input * (1 - candidate * candidate), dhidden * squashed * output * (1 - output)};
      UNROLLED(g, GATES) dfrom_input[row * wide + g * width + c] = dgates[g * width + c] = dsums[g];
      dcells[c] = dcell * forget;
      previous[row * width + c] = step > 0 ? a.out[before + c] : s.initial(a.in.first_hidden, c);
    }
    __syncthreads();
    // A warp shares each row of the weights, so that its loads are consecutive.
    for (int k = tile_row(); k < width; k += TILE_ROWS) {
      float sum = 0;
      for (int g = threadIdx.x % WARP; g < wide; g += WARP) sum += dgates[g] * s.weights[k * wide + g];
      sum = lanes_sum<WARP>(sum);
      if (threadIdx.x % WARP == 0) carried[k] = sum;
    }
    __syncthreads();
  }
  const int64_t at = s.state_at(blockIdx.x);
  EACH_COLUMN(c, width) {
    if (a.dfirst_hidden) a.dfirst_hidden[at + c] = carried[c];
    if (a.dfirst_cell) a.dfirst_cell[at + c] = dcells[c];
  }
}
