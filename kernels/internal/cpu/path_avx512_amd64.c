#include <immintrin.h>

#define PATH run_avx512
#define LANES 16
#define TILE_ROWS 8
#define TARGET "avx512f,avx512dq,fma"
#define FMA _mm512_fmadd_ps
#define SQRT _mm512_sqrt_ps
#include "path.h"
