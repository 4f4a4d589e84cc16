#include <immintrin.h>

#define PATH run_avx512
#define LANES 16
#define TILE_ROWS 8
#define TARGET "avx512f,avx512dq,fma"
#define FMA _mm512_fmadd_ps
#define SQRT _mm512_sqrt_ps
#define MIN _mm512_min_ps
#define MAX _mm512_max_ps
#include "path.h"
