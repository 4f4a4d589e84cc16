// Compares the emulator's fragments with CuTe's layouts, NVIDIA's own definition, so that a kernel and
// the emulator cannot share a mistake.
#include "../fragments.h"

#include <stdio.h>

#include <cute/atom/copy_traits_sm75.hpp>
#include <cute/atom/mma_traits_sm80.hpp>

using Mma = cute::MMA_Traits<cute::SM80_16x8x16_F32BF16BF16F32_TN>;
using Load = cute::Copy_Traits<cute::SM75_U32x4_LDSM_N>;
using TransposedLoad = cute::Copy_Traits<cute::SM75_U16x8_LDSM_T>;

static int compared, wrong;

static void want(const char *what, int lane, int i, int ours, int theirs) {
  compared++;
  if (ours == theirs) return;
  printf("%s: element %d of lane %d is at %d, and CuTe has it at %d\n", what, i, lane, ours, theirs);
  wrong++;
}

// CuTe counts a load's places in bits.
template <class Traits>
static void check_load(const char *what, bool transposed, int lane, int i) {
  const Cell cell = cell_of_load(transposed, lane, i);
  want(what, lane, i, typename Traits::SrcLayout{}(cell.row, 16 * cell.column),
       typename Traits::DstLayout{}(lane, 16 * i));
}

// CuTe's a and c are column-major, and its b is the column-major transpose.
int main() {
  for (int lane = 0; lane < 32; lane++) {
    for (int i = 0; i < 8; i++) {
      want("a", lane, i, cell_of_a(lane, i).row + 16 * cell_of_a(lane, i).column, Mma::ALayout{}(lane, i));
      check_load<Load>("ldmatrix", false, lane, i);
      check_load<TransposedLoad>("ldmatrix.trans", true, lane, i);
    }
    for (int i = 0; i < 4; i++) {
      want("b", lane, i, cell_of_b(lane, i).column + 8 * cell_of_b(lane, i).row, Mma::BLayout{}(lane, i));
      want("c", lane, i, cell_of_c(lane, i).row + 16 * cell_of_c(lane, i).column, Mma::CLayout{}(lane, i));
    }
  }
  printf("%d of %d fragment elements are where CuTe has them.\n", compared - wrong, compared);
  return wrong > 0;
}
