// The AVX-512 paths' lanes and tiles in ordinary instructions, so that tests cover their
// tails and packing on any processor. The build tag `widelanes` asks for it.
#ifdef WIDE_LANES
#define PATH run_widelanes
#define LANES 16
#define TILE_ROWS 8
#include "path.h"
#endif
