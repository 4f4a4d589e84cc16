// One build of every kernel. The including file sets:
//
//   PATH        the name of the entry point
//   LANES       floats in a vector
//   TILE_ROWS   rows of a product's register tile, which is two vectors wide
//   TARGET      the instruction sets to compile for, if any
//   FMA, SQRT, MIN, MAX, LOAD_FIRST, STORE_FIRST, WIDEN_BYTES, MAKE_PAIRS, DOT_PAIRS   their instructions, if
//   any
#include <math.h>
#include <stddef.h>
#include <string.h>

#include "dispatch.h"

#define PRAGMA_TEXT(text) _Pragma(#text)
#define PRAGMA(text) PRAGMA_TEXT(text)
#if defined(TARGET) && defined(__clang__)
PRAGMA(clang attribute push(__attribute__((target(TARGET))), apply_to = function))
#elif defined(TARGET)
PRAGMA(GCC target(TARGET))
#endif

#include "simd.h"
#include "ranges.h"
#include "pointwise.h"
#include "packing.h"
#include "product.h"
#include "linear.h"
#include "linear_grad.h"
#include "peak.h"
#include "segments.h"
#include "softmax.h"
#include "weighted.h"
#include "bias.h"
#include "dropout.h"
#include "batch_norm.h"
#include "layer_norm.h"
#include "gru.h"
#include "glu.h"
#include "attention.h"
#include "pairs.h"
#include "lstm.h"
#include "optimizer.h"

void PATH(pool *p, const cpu_call *call) {
#define CASE(name)             \
  case KERNEL_##name:          \
    name(p, &call->args.name); \
    break;
  switch (call->kernel) { EACH_KERNEL(CASE) }
}

#if defined(TARGET) && defined(__clang__)
#pragma clang attribute pop
#endif
