// What the mock driver shares with the mock cuBLAS.
#pragma once
#include <cuda.h>

#include <functional>

// Whether the calling thread has the primary context current, and it is retained.
bool context_is_current();

// Whether the bytes lie inside one live allocation.
bool is_device_memory(const void *start, size_t bytes);

// Queues work that runs when the stream is next synchronised, and not before.
CUresult enqueue(CUstream stream, std::function<void()> work);
