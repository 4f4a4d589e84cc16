// A mock libcuda.so.1, cuBLAS and NCCL that run kernels on the CPU. They check logic, and say
// nothing of speed.
//
// They refuse what the real ones refuse, and make likely what those leave to chance: work
// runs only when something waits for it, fresh memory is NaN, the host faults if it touches
// device memory, and so does a kernel that runs off the end of an allocation.
//
// TANTO_EMULATOR_GPU=none, old, small, four, faulty or idle stands for no GPU, one of compute capability 7.0,
// one with 48 MB of memory, four GPUs, one whose tensor cores are wrong, and one that computes nothing.
// It has a single multiprocessor, so that small tests reach the kernels' forms for large batches; the idle
// one has an H100's. TANTO_EMULATOR_TRACE followed by the GPU's number names a file
// that gets a line for each launch, copy, wait and allocation.
#pragma once
#include <cuda.h>

#include <functional>
#include <mutex>

extern std::recursive_mutex driver_lock;
extern bool driver_started;
// Streams, events, graphs and allocations that have not been destroyed.
extern int live_objects;
// A process may use one GPU.
extern int chosen_gpu;

#define REQUIRE(condition, error) \
  if (!(condition)) return CUDA_ERROR_##error
#define ENTER                         \
  std::lock_guard guard(driver_lock); \
  REQUIRE(driver_started, NOT_INITIALIZED)
#define ENTER_CONTEXT \
  ENTER;              \
  REQUIRE(context_is_current(), INVALID_CONTEXT)
// For a call that waits or allocates, and so cannot be part of a graph.
#define ENTER_OUTSIDE_CAPTURE \
  ENTER_CONTEXT;              \
  REQUIRE(!thread_is_capturing(), STREAM_CAPTURE_UNSUPPORTED)

bool gpu_is(const char *kind);
// The idle GPU computes until its first result is read, so that it passes the test of its tensor cores.
extern bool computes;
void trace(const char *what);

// Whether the calling thread has the primary context current, and it is retained.
bool context_is_current();
bool thread_is_capturing();

// Whether the bytes lie inside one live allocation.
bool is_device_memory(const void *start, size_t bytes);
void allow_device_memory(bool allowed);

// Queues work on a stream, or adds it to the stream's capture.
CUresult enqueue(CUstream stream, const char *what, std::function<void()> work);
