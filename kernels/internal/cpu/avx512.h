// What both AVX-512 paths set for path.h.
#include <immintrin.h>

#define LANES 16
#define TILE_ROWS 8
#define FMA _mm512_fmadd_ps
#define SQRT _mm512_sqrt_ps
#define MIN _mm512_min_ps
#define MAX _mm512_max_ps
#define LOAD_FIRST(from, n) _mm512_maskz_loadu_ps((1u << (n)) - 1, from)
#define STORE_FIRST(to, v, n) _mm512_mask_storeu_ps(to, (1u << (n)) - 1, v)
#define WIDEN_BYTES(from) _mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)(from)))
