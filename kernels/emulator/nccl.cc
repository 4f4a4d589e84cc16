// A mock NCCL whose ranks meet in shared memory. It is compiled against the real nccl.h, so its
// functions have NCCL's signatures. As NCCL's guide demands, it refuses two ranks on one GPU, ranks
// that disagree on a sum's size, and a sum inside a capture, which all ranks would have to make alike.
#include <fcntl.h>
#include <nccl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <type_traits>

#include "../internal/nccl/binding.h"
#include "mock.h"

static_assert(int(ncclFloat32) == NCCL_FLOAT && int(ncclSum) == NCCL_ADD &&
              int(ncclInvalidUsage) == NCCL_INVALID_USAGE && ncclSuccess == 0);

// Two types are passed alike if they are equally large, and both pointers, structs or neither.
template <class A, class B>
constexpr bool alike = sizeof(A) == sizeof(B) && std::is_pointer_v<A> == std::is_pointer_v<B> &&
                       std::is_class_v<A> == std::is_class_v<B>;

template <class Result, class... Arguments, class Bound, class... Bindings>
constexpr bool called_alike(Result (*)(Arguments...), Bound (*)(Bindings...)) {
  return alike<Result, Bound> && (alike<Arguments, Bindings> && ...);
}

#define CHECK(name) static_assert(called_alike(name, nccl_functions{}.name), #name);
EACH_NCCL_FUNCTION(CHECK)

namespace {

constexpr size_t MOST_RANKS = 8, CHUNK = 1 << 16;

struct Meeting {
  pthread_barrier_t barrier;
  int ready;
  size_t notes[MOST_RANKS];
  float values[MOST_RANKS][CHUNK];
};

}  // namespace

struct ncclComm {
  Meeting *meeting;
  int rank, count;

  void meet() const { pthread_barrier_wait(&meeting->barrier); }

  // How many ranks give this number.
  int sharing(size_t note) const {
    meeting->notes[rank] = note;
    meet();
    const int same = std::count(meeting->notes, meeting->notes + count, note);
    meet();
    return same;
  }

  void sum(const float *from, float *to, size_t floats) const {
    if (sharing(floats) != count) fputs("NCCL mock: the ranks' sums differ in size\n", stderr), abort();
    for (size_t first = 0; first < floats; first += CHUNK) {
      const size_t length = std::min(CHUNK, floats - first);
      std::copy_n(from + first, length, meeting->values[rank]);
      meet();
      for (size_t i = 0; i < length; i++) {
        to[first + i] = 0;
        for (int other = 0; other < count; other++) to[first + i] += meeting->values[other][i];
      }
      meet();
    }
  }
};

ncclResult_t ncclGetUniqueId(ncclUniqueId *id) {
  snprintf(id->internal, sizeof id->internal, "/tanto-nccl-%d", getpid());
  shm_unlink(id->internal);
  const int file = shm_open(id->internal, O_CREAT | O_EXCL | O_RDWR, 0600);
  return file >= 0 && ftruncate(file, sizeof(Meeting)) == 0 && close(file) == 0 ? ncclSuccess
                                                                                : ncclSystemError;
}

ncclResult_t ncclCommInitRank(ncclComm_t *communicator, int count, ncclUniqueId id, int rank) {
  if (rank < 0 || rank >= count || count > int(MOST_RANKS)) return ncclInvalidArgument;
  if (!context_is_current()) return ncclUnhandledCudaError;
  const int file = shm_open(id.internal, O_RDWR, 0);
  void *memory = mmap(nullptr, sizeof(Meeting), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (close(file) != 0 || memory == MAP_FAILED) return ncclSystemError;
  const ncclComm joined{static_cast<Meeting *>(memory), rank, count};
  if (rank == 0) {
    pthread_barrierattr_t shared;
    pthread_barrierattr_init(&shared);
    pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&joined.meeting->barrier, &shared, count);
    __atomic_store_n(&joined.meeting->ready, 1, __ATOMIC_RELEASE);
  }
  while (!__atomic_load_n(&joined.meeting->ready, __ATOMIC_ACQUIRE)) usleep(1000);
  const int on_this_gpu = joined.sharing(chosen_gpu);
  shm_unlink(id.internal);
  if (on_this_gpu > 1) return ncclInvalidUsage;
  *communicator = new ncclComm(joined);
  live_objects++;
  return ncclSuccess;
}

ncclResult_t ncclAllReduce(const void *from, void *to, size_t count, ncclDataType_t type,
                           ncclRedOp_t operation, ncclComm_t communicator, cudaStream_t stream) {
  if (type != ncclFloat32 || operation != ncclSum || !is_device_memory(from, 4 * count) ||
      !is_device_memory(to, 4 * count))
    return ncclInvalidArgument;
  if (thread_is_capturing()) return ncclInvalidUsage;
  const auto work = [=] {
    communicator->sum(static_cast<const float *>(from), static_cast<float *>(to), count);
  };
  return enqueue(stream, "sum", work) == CUDA_SUCCESS ? ncclSuccess : ncclUnhandledCudaError;
}

ncclResult_t ncclCommDestroy(ncclComm_t communicator) {
  munmap(communicator->meeting, sizeof(Meeting));
  delete communicator;
  live_objects--;
  return ncclSuccess;
}

const char *ncclGetErrorString(ncclResult_t status) {
  return status == ncclInvalidUsage ? "invalid usage" : "emulated failure";
}
