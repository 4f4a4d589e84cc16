// Which lane of a warp holds which element for the tensor cores. check/fragments.cc holds these to CuTe's.
#pragma once

struct Cell {
  int row, column;
};

// The operands of mma.m16n8k16: element i of a lane in a[16, 16], b[16, 8] and c[16, 8].
constexpr Cell cell_of_a(int lane, int i) {
  return {lane / 4 + i / 2 % 2 * 8, lane % 4 * 2 + i % 2 + i / 4 * 8};
}
constexpr Cell cell_of_b(int lane, int i) { return {lane % 4 * 2 + i % 2 + i / 2 * 8, lane / 4}; }
constexpr Cell cell_of_c(int lane, int i) { return {lane / 4 + i / 2 * 8, lane % 4 * 2 + i % 2}; }

// Element i of what ldmatrix.x4 gives a lane. The row is that whose address the lane of this number gave.
constexpr Cell cell_of_load(bool transposed, int lane, int i) {
  const int line = lane / 4, along = lane % 4 * 2 + i % 2;
  return transposed ? Cell{i / 2 * 8 + along, line} : Cell{i / 2 * 8 + line, along};
}
