#include <immintrin.h>

#define PATH run_avx2
#define LANES 8
#define TILE_ROWS 6
#define TARGET "avx2,fma"
#define FMA _mm256_fmadd_ps
#define SQRT _mm256_sqrt_ps
#include "path.h"
