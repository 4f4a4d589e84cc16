// What a linear layer needs around cuBLAS's products.
#include "activations.cuh"
#include "types.cuh"

// linear_epilogue, flat: base, bias and activation, in place, for all groups at once.
// Where out reuses the base, cuBLAS has added it already.
template <int N>
__device__ void linear_epilogue(const linear_args &a) {
  const Element e = flat_element<N>(a.width);
  int group = 0;
  while (group < a.groups.count && e.row >= a.groups.ends[group]) group++;
  if (group == a.groups.count) return;
  const float scale = a.scale ? a.scale[e.row] : 1;
  const Pack<N> base = load_optional<N>(a.base == a.out ? nullptr : a.base, e.at),
                bias = load_optional<N>(a.bias, group * a.width + e.column);
  Pack<N> out = load<N>(a.out + e.at);
  const Pack<N> activated = load_optional<N>(a.activated, e.at);
  EACH_LANE(k) {
    const float sum = out.v[k] + base.v[k] + scale * bias.v[k];
    out.v[k] = a.activated ? sum * slope(activated.v[k], a.activation) : activate(sum, a.activation);
  }
  store(a.out + e.at, out);
}
PACKED_KERNELS(linear_epilogue, linear_args)

// bias_partials, tiled, with a block along z per group. Reads dy once.
KERNEL(bias_partials, Reduction<linear_grad_args>) {
  const int64_t column = tile_column(), group = blockIdx.z;
  const Rows rows = share_of({group ? a.groups.ends[group - 1] : 0, a.groups.ends[group]});
  float sum = 0;
#pragma unroll 4
  for (int64_t row = rows.first + tile_row(); row < rows.last && column < a.width; row += TILE_ROWS) {
    sum += (a.scale ? a.scale[row] : 1) * read(a.dy, row * a.width + column);
  }
  sum = tile_sum(sum);
  if (tile_row() == 0 && column < a.width)
    a.scratch[(group * a.partials + blockIdx.x) * a.width + column] = sum;
}

// bias_totals, tiled, with a block along z per group.
KERNEL(bias_totals, Reduction<linear_grad_args>) {
  const int64_t column = tile_column(), group = blockIdx.z, at = group * a.width + column;
  float sum = 0;
#pragma unroll 8
  for (int64_t i = tile_row(); i < a.partials && column < a.width; i += TILE_ROWS)
    sum += a.scratch[(group * a.partials + i) * a.width + column];
  sum = tile_sum(sum);
  if (tile_row() == 0 && column < a.width) a.dbias[at] = sum + (a.dbias_base ? a.dbias_base[at] : 0);
}
