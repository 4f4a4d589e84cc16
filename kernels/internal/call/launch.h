// What the CUDA kernels and the code that launches them agree on.
#pragma once
#include "fused.h"

enum { BLOCK = 256, WARP = 32 };

// In a row kernel, ROW_LANES threads span a tile's columns, and a block holds BLOCK_ROWS such rows.
enum { ROW_LANES = 16, BLOCK_ROWS = BLOCK / ROW_LANES };

// A launch of several jobs takes this header and then their arguments, within PARAMETER_BYTES.
enum { MAX_JOBS = 63, PARAMETER_BYTES = 4096 };
typedef struct {
  int32_t count, ends[MAX_JOBS];  // job j has the blocks up to ends[j]
} jobs_header;

typedef struct {
  // A product's depth is cut into `slices`, whose results lie end to end, and a sum adds up as many.
  // A sum's block has block_rows, and `split` rows of threads share the links of each.
  int64_t slices, block_rows, split;
  fused_args a;
} fused_job;

// Rows in shared memory are padded by 16 bytes, so that those of one ldmatrix fall into different banks.
enum { TILE_PITCH = TILE_COLUMNS + 8, TILE_ROW_BYTES = 2 * TILE_PITCH };

// weight_partials keeps so many stages of x and dy in flight.
enum { STAGE_ROWS = 32, STAGES = 4, STAGE_BYTES = STAGE_ROWS * (2 * TILE_ROW_BYTES + 4) };

// Attention works on so many queries and keys at a time. A row of their kinds may start within a word.
enum { ATTENTION_TILE = 128, KINDS_PITCH = ATTENTION_TILE + 4 };

// A launch of attention has query_tiles blocks, then key_tiles, for each head of each segment.
// A few more blocks clear the padding.
enum { PADDING_BLOCKS = 16 };
typedef struct {
  int64_t query_tiles, key_tiles;
} attention_grid;

// The columns of a block that adds up partial sums.
enum { TOTAL_COLUMNS = 4 };
