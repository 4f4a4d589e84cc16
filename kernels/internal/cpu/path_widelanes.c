// go:build widelanes

// The AVX-512 path's lanes and tiles in ordinary instructions, so that tests cover
// its tails and packing on any processor.
#define PATH run_widelanes
#define LANES 16
#define TILE_ROWS 8
#include "path.h"
