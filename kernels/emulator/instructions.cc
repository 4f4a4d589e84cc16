#include "instructions.h"

#include <vector>

#include "fragments.h"
#include "mock.h"

namespace {

template <class Operands>
Operands &of_lane(void *const all[], int lane) {
  return *static_cast<Operands *>(all[lane]);
}

struct Shuffle {
  float offered;
  int distance;
  float taken;
};

struct Load {
  uint32_t *to;
  const uint16_t *row;
};

struct Mma {
  float *c;
  const uint32_t *a;
  uint32_t b[2];
};

float element(const uint32_t *pairs, int i) { return __uint_as_float(pairs[i / 2] >> i % 2 * 16 << 16); }

// Tensor cores cut a sum short where other units round it.
float truncated(double sum) {
  const float nearest = sum;
  return fabs(nearest) > fabs(sum) && isfinite(nearest) ? nextafterf(nearest, 0) : nearest;
}

void multiply_fragments(void *const all[]) {
  static const bool faulty = gpu_is("faulty");
  double a[16][16], b[16][8], product[16][8] = {};
  for (unsigned lane = 0; lane < WARP_LANES; lane++) {
    const Mma &own = of_lane<Mma>(all, lane);
    for (int i = 0; i < 8; i++)
      a[cell_of_a(lane, i).row][cell_of_a(lane, i).column] = element(own.a, i ^ faulty);
    for (int i = 0; i < 4; i++) b[cell_of_b(lane, i).row][cell_of_b(lane, i).column] = element(own.b, i);
  }
  for (int row = 0; row < 16; row++) {
    for (int k = 0; k < 16; k++) {
      for (int column = 0; column < 8; column++) product[row][column] += a[row][k] * b[k][column];
    }
  }
  for (unsigned lane = 0; lane < WARP_LANES; lane++) {
    float *c = of_lane<Mma>(all, lane).c;
    for (int i = 0; i < 4; i++)
      c[i] = truncated(c[i] + product[cell_of_c(lane, i).row][cell_of_c(lane, i).column]);
  }
}

struct Copy {
  void *to;
  const void *from;  // null for zeros
  unsigned bytes, group;
};

// A thread's copies in flight, oldest first.
struct Copies {
  std::vector<Copy> started;
  unsigned groups = 0;
} copies[1024];

}  // namespace

float __shfl_xor_sync(unsigned mask, float value, int distance) {
  if (mask != 0xffffffffu || distance < 0 || distance >= int(WARP_LANES))
    fail_in_kernel("only whole-warp shuffles are emulated");
  Shuffle own{value, distance};
  with_whole_warp(
      [](void *const all[]) {
        for (unsigned lane = 0; lane < WARP_LANES; lane++) {
          Shuffle &taker = of_lane<Shuffle>(all, lane);
          taker.taken = of_lane<Shuffle>(all, lane ^ taker.distance).offered;
        }
      },
      &own);
  return own.taken;
}

template <bool TRANSPOSED>
void load_matrices(uint32_t (&to)[4], const void *row) {
  if (uintptr_t(row) % 16 != 0) fail_in_kernel("a row of ldmatrix is misaligned");
  Load own{to, static_cast<const uint16_t *>(row)};
  with_whole_warp(
      [](void *const all[]) {
        for (unsigned lane = 0; lane < WARP_LANES; lane++) {
          uint16_t elements[8];
          for (int i = 0; i < 8; i++) {
            const Cell cell = cell_of_load(TRANSPOSED, lane, i);
            elements[i] = of_lane<Load>(all, cell.row).row[cell.column];
          }
          memcpy(of_lane<Load>(all, lane).to, elements, sizeof elements);
        }
      },
      &own);
}
template void load_matrices<false>(uint32_t (&)[4], const void *);
template void load_matrices<true>(uint32_t (&)[4], const void *);

void mma(float (&c)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
  Mma own{c, a, {b0, b1}};
  with_whole_warp(multiply_fragments, &own);
}

void start_copy(void *to, const void *from, unsigned bytes) {
  if ((uintptr_t(to) | uintptr_t(from)) % bytes != 0) fail_in_kernel("an asynchronous copy is misaligned");
  memset(to, 0xff, bytes);
  copies[threadIdx.x].started.push_back({to, from, bytes, copies[threadIdx.x].groups});
}

void commit_copies() { copies[threadIdx.x].groups++; }

void finish_copies(unsigned pending) {
  Copies &own = copies[threadIdx.x];
  auto next = own.started.begin();
  for (; next != own.started.end() && own.groups - next->group > pending; next++) {
    next->from ? memcpy(next->to, next->from, next->bytes) : memset(next->to, 0, next->bytes);
  }
  own.started.erase(own.started.begin(), next);
}
