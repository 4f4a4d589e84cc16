// What Tanto assumes of nccl.h. The emulator's NCCL holds this to the real header as it compiles.
#pragma once
#include <stddef.h>

enum { NCCL_FLOAT = 7, NCCL_ADD = 0, NCCL_INVALID_USAGE = 5, NCCL_ID_BYTES = 128 };

typedef struct {
  char bytes[NCCL_ID_BYTES];
} nccl_id;

typedef struct {
  int (*ncclGetUniqueId)(nccl_id *id);
  int (*ncclCommInitRank)(void **communicator, int count, nccl_id id, int rank);
  int (*ncclAllReduce)(const void *from, void *to, size_t count, int type, int operation, void *communicator,
                       void *stream);
  int (*ncclCommDestroy)(void *communicator);
  const char *(*ncclGetErrorString)(int status);
} nccl_functions;

#define EACH_NCCL_FUNCTION(X) \
  X(ncclGetUniqueId) X(ncclCommInitRank) X(ncclAllReduce) X(ncclCommDestroy) X(ncclGetErrorString)
