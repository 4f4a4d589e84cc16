#include "avx512.h"

#define PATH run_avx512
#define TARGET "avx512f,avx512dq,fma"
#include "path.h"
