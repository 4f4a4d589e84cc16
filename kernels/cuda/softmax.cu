// Segment softmax with cross-entropy, a block per row. The scores are read twice forward
// and once backward; probabilities are never stored.
#include "types.cuh"

// A row's dense scores and then its ragged ones, as one list.
struct Choices {
  int64_t dense_start, ragged_start = 0;
  int classes, count;

  template <class Args>
  __device__ Choices(const Args &a, int row)
      : dense_start(row * a.classes), classes(a.classes), count(a.classes) {
    if (!a.offsets) return;
    ragged_start = a.offsets[row];
    count += a.offsets[row + 1] - ragged_start;
  }

  __device__ int64_t place(int i) const { return i < classes ? dense_start + i : ragged_start + i - classes; }

  template <class Args>
  __device__ float score(const Args &a, int i) const {
    return read(i < classes ? a.dense : a.ragged, place(i));
  }

  // Calls `use` with each of this thread's choices and its score, keeping several loads in flight.
  template <class Args, class Use>
  __device__ void each(const Args &a, Use use) const {
    constexpr int TOGETHER = 8;
    for (int first = threadIdx.x; first < count; first += TOGETHER * BLOCK) {
      float scores[TOGETHER];
      UNROLLED(j, TOGETHER) scores[j] = score(a, least(first + j * BLOCK, count - 1));
      UNROLLED(j, TOGETHER) {
        if (first + j * BLOCK < count) use(first + j * BLOCK, scores[j]);
      }
    }
  }
};

__device__ void softmax_loss(const softmax_loss_args &a, Block block) {
  const int row = block.index, target = a.target ? a.target[row] : -1;
  const Choices choices(a, row);
  float top = -INFINITY, sum = 0;
  choices.each(a, [&](int, float score) { top = fmaxf(top, score); });
  top = block_reduce(top, [](float x, float y) { return fmaxf(x, y); });
  choices.each(a, [&](int, float score) { sum += expf(score - top); });
  sum = block_sum(sum);
  if (threadIdx.x > 0) return;
  const float log_sum = choices.count > 0 ? top + logf(sum) : 0;
  a.log_sum[row] = log_sum;
  a.loss[row] = !a.target ? log_sum : target >= 0 ? top - choices.score(a, target) + logf(sum) : 0;
}
JOBS_KERNEL(softmax_loss_rows, softmax_loss_args, softmax_loss, 4)

__device__ void softmax_loss_grad(const softmax_loss_grad_args &a, Block block) {
  const int row = block.index, target = a.target ? a.target[row] : -1;
  const Choices choices(a, row);
  const float dloss = !a.target || target >= 0 ? a.dloss[row] : 0, log_sum = a.log_sum[row];
  choices.each(a, [&](int i, float score) {
    write(i < choices.classes ? a.ddense : a.dragged, choices.place(i),
          dloss * (expf(score - log_sum) - (i == target)));
  });
  // The blocks share the padding.
  const Rows padding = share_of({a.offsets ? a.offsets[a.rows] : 0, a.ragged_rows}, block);
  for (int64_t i = padding.first + threadIdx.x; i < padding.last; i += BLOCK) a.dragged[i] = 0;
}
JOBS_KERNEL(softmax_loss_grad_rows, softmax_loss_grad_args, softmax_loss_grad, 4)
