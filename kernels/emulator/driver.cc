// A mock libcuda.so.1 that runs kernels on the CPU. It checks logic, and says nothing of speed.
//
// It refuses what the real driver refuses, and makes likely what that leaves to chance: work
// runs only when its stream is synchronised, fresh memory is NaN, the host faults if it touches
// device memory, and so does a kernel that runs off either end of an allocation.
//
// TANTO_EMULATOR_GPU=none, old or small stands for no GPU, one of compute capability 7.0,
// and one with 4 MB of memory.
#include <stdio.h>
#include <sys/mman.h>

#include <fstream>
#include <iterator>
#include <mutex>
#include <set>
#include <vector>

#include "mock.h"
#include "threads.h"

struct CUctx_st {};
struct CUmod_st {
  std::string image;
};
struct CUstream_st {
  std::vector<std::function<void()>> queue;
};

namespace {

constexpr size_t PAGE = 4096, ALIGNMENT = 256;

std::recursive_mutex lock;
bool initialised;
int retained;
CUctx_st primary;
thread_local CUcontext current;
std::set<CUstream> streams;

struct Allocation {
  size_t bytes;
  char *pages;
  size_t page_bytes;
};
std::map<CUdeviceptr, Allocation> allocations;

bool gpu_is(const char *kind) {
  const char *set = getenv("TANTO_EMULATOR_GPU");
  return set && strcmp(set, kind) == 0;
}

size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

void protect_memory(int access) {
  for (auto &[start, allocation] : allocations) mprotect(allocation.pages, allocation.page_bytes, access);
}

}  // namespace

#define REQUIRE(condition, error) \
  if (!(condition)) return CUDA_ERROR_##error
#define ENTER                  \
  std::lock_guard guard(lock); \
  REQUIRE(initialised, NOT_INITIALIZED)
#define ENTER_CONTEXT \
  ENTER;              \
  REQUIRE(context_is_current(), INVALID_CONTEXT)

bool context_is_current() {
  std::lock_guard guard(lock);
  return retained > 0 && current == &primary;
}

bool is_device_memory(const void *start, size_t bytes) {
  std::lock_guard guard(lock);
  auto after = allocations.upper_bound(CUdeviceptr(start));
  if (after == allocations.begin()) return false;
  auto &[base, allocation] = *std::prev(after);
  return CUdeviceptr(start) + bytes <= base + allocation.bytes;
}

// The null stream is refused: work there would race with a non-blocking stream.
CUresult enqueue(CUstream stream, std::function<void()> work) {
  ENTER_CONTEXT;
  REQUIRE(streams.count(stream), INVALID_HANDLE);
  stream->queue.push_back(std::move(work));
  return CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags) {
  std::lock_guard guard(lock);
  REQUIRE(flags == 0, INVALID_VALUE);
  REQUIRE(!gpu_is("none"), NO_DEVICE);
  initialised = true;
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult status, const char **text) {
  *text = status == CUDA_ERROR_NO_DEVICE ? "no CUDA-capable device is detected" : "emulated failure";
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  ENTER;
  REQUIRE(ordinal == 0, INVALID_DEVICE);
  *device = 0;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int room, CUdevice) {
  ENTER;
  snprintf(name, room, "CUDA emulator");
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice) {
  ENTER;
  const bool major = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
  REQUIRE(major || attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, NOT_SUPPORTED);
  *value = !major ? 0 : gpu_is("old") ? 7 : 9;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice) {
  ENTER;
  retained++;
  *context = &primary;
  return CUDA_SUCCESS;
}

// The last release fails if anything leaked, so that tests notice.
CUresult cuDevicePrimaryCtxRelease(CUdevice) {
  ENTER;
  REQUIRE(retained > 0, INVALID_CONTEXT);
  REQUIRE(--retained > 0 || (allocations.empty() && streams.empty()), ILLEGAL_STATE);
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  ENTER;
  REQUIRE(!context || context == &primary, INVALID_CONTEXT);
  current = context;
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  ENTER_CONTEXT;
  struct Header {
    uint32_t magic;
    uint16_t version, bytes;
    uint64_t payload_bytes;
  } header;
  memcpy(&header, image, sizeof header);
  REQUIRE(header.magic == 0xba55ed50, INVALID_IMAGE);
  *module = new CUmod_st{{static_cast<const char *>(image), header.bytes + header.payload_bytes}};
  return CUDA_SUCCESS;
}

CUresult cuModuleLoad(CUmodule *module, const char *path) {
  std::ifstream file(path, std::ios::binary);
  REQUIRE(file, FILE_NOT_FOUND);
  std::string image(std::istreambuf_iterator<char>(file), {});
  REQUIRE(image.size() >= 16, INVALID_IMAGE);
  return cuModuleLoadData(module, image.data());
}

CUresult cuModuleUnload(CUmodule module) {
  ENTER_CONTEXT;
  delete module;
  return CUDA_SUCCESS;
}

// The kernel must also be in the image that nvcc made.
CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  ENTER_CONTEXT;
  REQUIRE(
      kernels().count(name) && module->image.find(std::string(".text.") + name + '\0') != std::string::npos,
      NOT_FOUND);
  *function = reinterpret_cast<CUfunction>(&kernels()[name]);
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *start, size_t bytes) {
  ENTER_CONTEXT;
  REQUIRE(bytes > 0, INVALID_VALUE);
  size_t used = bytes;
  for (auto &[base, allocation] : allocations) used += allocation.bytes;
  REQUIRE(used <= (gpu_is("small") ? size_t(4) << 20 : size_t(8) << 30), OUT_OF_MEMORY);
  const size_t page_bytes = round_up(bytes, PAGE);
  void *mapping = mmap(nullptr, page_bytes + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(mapping != MAP_FAILED, OUT_OF_MEMORY);
  char *pages = static_cast<char *>(mapping) + PAGE;
  mprotect(pages, page_bytes, PROT_READ | PROT_WRITE);
  memset(pages, 0xff, page_bytes);
  mprotect(pages, page_bytes, PROT_NONE);
  *start = CUdeviceptr(pages + page_bytes - round_up(bytes, ALIGNMENT));
  allocations[*start] = {bytes, pages, page_bytes};
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr start) {
  ENTER_CONTEXT;
  REQUIRE(allocations.count(start), INVALID_VALUE);
  munmap(allocations[start].pages - PAGE, allocations[start].page_bytes + 2 * PAGE);
  allocations.erase(start);
  return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned) {
  ENTER_CONTEXT;
  streams.insert(*stream = new CUstream_st);
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
  ENTER_CONTEXT;
  REQUIRE(streams.count(stream), INVALID_HANDLE);
  protect_memory(PROT_READ | PROT_WRITE);
  for (auto &work : stream->queue) work();
  stream->queue.clear();
  protect_memory(PROT_NONE);
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream) {
  ENTER_CONTEXT;
  REQUIRE(cuStreamSynchronize(stream) == CUDA_SUCCESS, INVALID_HANDLE);
  streams.erase(stream);
  delete stream;
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
  REQUIRE(is_device_memory((void *)to, bytes), INVALID_VALUE);
  return enqueue(stream, [=] { memcpy((void *)to, from, bytes); });
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
  REQUIRE(is_device_memory((void *)from, bytes), INVALID_VALUE);
  return enqueue(stream, [=] { memcpy(to, (void *)from, bytes); });
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  REQUIRE(to % 4 == 0 && is_device_memory((void *)to, 4 * count), INVALID_VALUE);
  return enqueue(stream, [=] { std::fill_n((unsigned *)to, count, value); });
}

CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned threads,
                        unsigned threads_y, unsigned threads_z, unsigned shared_bytes, CUstream stream,
                        void **parameters, void **extra) {
  REQUIRE(function, INVALID_HANDLE);
  const Kernel kernel = *reinterpret_cast<Kernel *>(function);
  REQUIRE(x >= 1 && x <= INT32_MAX && y >= 1 && y <= 65535 && z >= 1 && z <= 65535, INVALID_VALUE);
  REQUIRE(threads >= 1 && threads <= kernel.most_threads, INVALID_VALUE);
  REQUIRE(threads_y == 1 && threads_z == 1 && shared_bytes == 0 && !extra, NOT_SUPPORTED);
  std::vector<uint64_t> parameter(kernel.parameter_bytes / sizeof(uint64_t));
  memcpy(parameter.data(), parameters[0], kernel.parameter_bytes);
  return enqueue(stream, [=] { run_grid({x, y, z}, threads, [&] { kernel.run(parameter.data()); }); });
}
