#include <immintrin.h>

#define PATH run_avx2
#define LANES 8
#define TILE_ROWS 6
#define TARGET "avx2,fma"
#define FMA _mm256_fmadd_ps
#define SQRT _mm256_sqrt_ps
#define MIN _mm256_min_ps
#define MAX _mm256_max_ps
#define WIDEN_BYTES(from) _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(from)))
#include "path.h"
