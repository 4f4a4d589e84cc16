// GCC's early scheduling moves so many loads ahead that a tile's sums spill to the stack.
#ifndef __clang__
#pragma GCC optimize("no-schedule-insns")
#endif
#include <arm_neon.h>

#define PATH run_neon
#define LANES 4
// The tile's sums take 24 of the 32 vector registers, and the operands share the rest.
#define TILE_ROWS 12
#define FMA(a, b, c) vfmaq_f32(c, a, b)
#define SQRT vsqrtq_f32
#define MIN vminq_f32
#define MAX vmaxq_f32
#include "path.h"
