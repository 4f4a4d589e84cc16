// Four lanes suit SSE2 and NEON; elsewhere the compiler splits them into scalars.
#define PATH run_portable
#define LANES 4
#define TILE_ROWS 4
#include "path.h"
