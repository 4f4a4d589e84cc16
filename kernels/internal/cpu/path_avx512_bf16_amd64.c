#include <immintrin.h>

#define PATH run_avx512_bf16
#define LANES 16
#define TILE_ROWS 8
#define TARGET "avx512f,avx512dq,avx512bf16,fma"
#define FMA _mm512_fmadd_ps
#define SQRT _mm512_sqrt_ps
#define DOT_PAIRS(a, b, c) _mm512_dpbf16_ps(c, (__m512bh)(a), (__m512bh)(b))
#define MIN _mm512_min_ps
#define MAX _mm512_max_ps
#include "path.h"
