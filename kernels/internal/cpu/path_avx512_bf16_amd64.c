#include "avx512.h"

#define PATH run_avx512_bf16
#define TARGET "avx512f,avx512dq,avx512bw,avx512bf16,fma"
#define DOT_PAIRS(a, b, c) _mm512_dpbf16_ps(c, (__m512bh)(a), (__m512bh)(b))
// The conversion puts one vector's halves after the other's, and the permutation interleaves them.
#define MAKE_PAIRS(low, high)                                              \
  _mm512_permutexvar_epi16((__m512i)(lane_numbers() * 0x10001 + 0x100000), \
                           (__m512i)_mm512_cvtne2ps_pbh(high, low))
#include "path.h"
