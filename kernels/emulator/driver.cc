// The mock's device, context, modules and launches.
#include <stdio.h>
#include <stdlib.h>

#include <fstream>
#include <iterator>
#include <vector>

#include "mock.h"
#include "threads.h"

struct CUctx_st {};
struct CUmod_st {
  std::string image;
};

std::recursive_mutex driver_lock;
bool driver_started, computes = true;
int live_objects, chosen_gpu;

static int retained;
static CUctx_st primary;
static thread_local CUcontext current;

bool gpu_is(const char *kind) {
  const char *set = getenv("TANTO_EMULATOR_GPU");
  return set && strcmp(set, kind) == 0;
}

void trace(const char *what) {
  const char *path = getenv("TANTO_EMULATOR_TRACE");
  if (path) std::ofstream(path + std::to_string(chosen_gpu), std::ios::app) << what << '\n';
}

bool context_is_current() {
  std::lock_guard guard(driver_lock);
  return retained > 0 && current == &primary;
}

CUresult cuInit(unsigned flags) {
  std::lock_guard guard(driver_lock);
  REQUIRE(flags == 0, INVALID_VALUE);
  REQUIRE(!gpu_is("none"), NO_DEVICE);
  driver_started = true;
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult status, const char **text) {
  *text = status == CUDA_ERROR_NO_DEVICE ? "no CUDA-capable device is detected" : "emulated failure";
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
  ENTER;
  *count = gpu_is("four") ? 4 : 1;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  ENTER;
  int count;
  cuDeviceGetCount(&count);
  REQUIRE(ordinal >= 0 && ordinal < count, INVALID_DEVICE);
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int room, CUdevice) {
  ENTER;
  snprintf(name, room, "CUDA emulator");
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice) {
  ENTER;
  if (attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) {
    *value = gpu_is("idle") ? 132 : 1;
    return CUDA_SUCCESS;
  }
  const bool major = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
  REQUIRE(major || attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, NOT_SUPPORTED);
  *value = !major ? 0 : gpu_is("old") ? 7 : 9;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  ENTER;
  REQUIRE(retained == 0 || device == chosen_gpu, NOT_SUPPORTED);
  chosen_gpu = device;
  retained++;
  *context = &primary;
  return CUDA_SUCCESS;
}

// The last release fails if anything leaked, so that tests notice.
CUresult cuDevicePrimaryCtxRelease(CUdevice) {
  ENTER;
  REQUIRE(retained > 0, INVALID_CONTEXT);
  REQUIRE(--retained > 0 || live_objects == 0, ILLEGAL_STATE);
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

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  ENTER_CONTEXT;
  REQUIRE(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, NOT_SUPPORTED);
  REQUIRE(unsigned(value) <= MOST_SHARED_BYTES, INVALID_VALUE);
  reinterpret_cast<Kernel *>(function)->most_shared_bytes = value;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **parameters,
                          void **extra) {
  REQUIRE(function, INVALID_HANDLE);
  const Kernel kernel = *reinterpret_cast<Kernel *>(function);
  const Index grid{config->gridDimX, config->gridDimY, config->gridDimZ};
  const unsigned threads = config->blockDimX, shared_bytes = config->sharedMemBytes;
  REQUIRE(grid.x >= 1 && grid.x <= INT32_MAX, INVALID_VALUE);
  REQUIRE(grid.y >= 1 && grid.y <= 65535 && grid.z >= 1 && grid.z <= 65535, INVALID_VALUE);
  REQUIRE(threads >= 1 && threads <= kernel.most_threads, INVALID_VALUE);
  REQUIRE(shared_bytes <= kernel.most_shared_bytes, INVALID_VALUE);
  REQUIRE(config->blockDimY == 1 && config->blockDimZ == 1 && !extra, NOT_SUPPORTED);
  std::vector<uint64_t> parameter(kernel.parameter_bytes / sizeof(uint64_t));
  memcpy(parameter.data(), parameters[0], kernel.parameter_bytes);
  const std::string what =
      "kernel " + std::string(kernel.name) + " " + std::to_string(grid.x * grid.y * grid.z);
  return enqueue(config->hStream, what.c_str(), [=] {
    if (computes) run_grid(grid, threads, shared_bytes, [&] { kernel.run(parameter.data()); });
  });
}
