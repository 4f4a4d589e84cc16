// Segment softmax with cross-entropy, a block per row. The scores are read twice forward
// and once backward; probabilities are never stored.
#include "common.cuh"

// A row's dense scores and then its ragged ones, as one list.
struct Choices {
  int64_t classes, count, ragged_start;

  template <class Args>
  __device__ explicit Choices(const Args &a) : classes(a.classes), count(a.classes), ragged_start(0) {
    if (!a.offsets) return;
    ragged_start = a.offsets[blockIdx.x];
    count += a.offsets[blockIdx.x + 1] - ragged_start;
  }

  template <class Float>
  __device__ Float &at(Float *dense, Float *ragged, int64_t i) const {
    return i < classes ? dense[blockIdx.x * classes + i] : ragged[ragged_start + i - classes];
  }
};

KERNEL(softmax_loss, softmax_loss_args) {
  const Choices choices(a);
  float top = -INFINITY, sum = 0;
  for (int64_t i = threadIdx.x; i < choices.count; i += BLOCK)
    top = fmaxf(top, choices.at(a.dense, a.ragged, i));
  top = block_reduce(top, [](float x, float y) { return fmaxf(x, y); });
  for (int64_t i = threadIdx.x; i < choices.count; i += BLOCK)
    sum += expf(choices.at(a.dense, a.ragged, i) - top);
  sum = block_sum(sum);
  if (threadIdx.x > 0) return;
  const int target = a.target[blockIdx.x];
  a.log_sum[blockIdx.x] = choices.count > 0 ? top + logf(sum) : 0;
  a.loss[blockIdx.x] = target >= 0 ? top - choices.at(a.dense, a.ragged, target) + logf(sum) : 0;
}

KERNEL(softmax_loss_grad, softmax_loss_grad_args) {
  const Choices choices(a);
  const int target = a.target[blockIdx.x];
  const float dloss = target >= 0 ? a.dloss[blockIdx.x] : 0, log_sum = a.log_sum[blockIdx.x];
  for (int64_t i = threadIdx.x; i < choices.count; i += BLOCK) {
    choices.at(a.ddense, a.dragged, i) =
        dloss * (expf(choices.at(a.dense, a.ragged, i) - log_sum) - (i == target));
  }
  // The blocks share the padding.
  const Rows padding = share_of({a.offsets ? a.offsets[a.rows] : 0, a.ragged_rows});
  for (int64_t i = padding.first + threadIdx.x; i < padding.last; i += BLOCK) a.dragged[i] = 0;
}
