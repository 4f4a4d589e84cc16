// go:build cuda

// Defines each driver function as a jump through a slot. The symbols are hidden, so that
// cuBLAS still finds the driver's own.
#include <cuda.h>
#include <dlfcn.h>

#include "functions.h"

static CUresult not_loaded(void) { return CUDA_ERROR_NOT_INITIALIZED; }

#define HIDDEN __attribute__((visibility("hidden")))

// The extra level lets cuda.h rename the function first.
#define DEFINE(name) DEFINE_SYMBOL(name)
#define DEFINE_SYMBOL(name)                                                                             \
  HIDDEN void *slot_##name = not_loaded;                                                                \
  __asm__(".pushsection .text\n.globl " #name "\n.hidden " #name "\n.type " #name ", @function\n" #name \
          ": jmp *slot_" #name "(%rip)\n.popsection");
EACH_DRIVER_FUNCTION(DEFINE)

// cu calls this before main, and exits if it fails. The real one waits for bind_driver.
HIDDEN CUresult cuInit(unsigned int flags) { return CUDA_SUCCESS; }

#define BIND(name) BIND_SYMBOL(name)
#define BIND_SYMBOL(name) \
  if ((found = dlsym(library, #name))) slot_##name = found;

// Starts the driver. On failure it returns its status, and points `why` at its description.
int bind_driver(void *library, const char **why) {
  CUresult (*start)(unsigned int) = dlsym(library, "cuInit");
  CUresult (*describe)(CUresult, const char **) = dlsym(library, "cuGetErrorString");
  CUresult status = start ? start(0) : CUDA_ERROR_NOT_FOUND;
  if (status != CUDA_SUCCESS) {
    if (describe) describe(status, why);
    return status;
  }
  void *found;
  EACH_DRIVER_FUNCTION(BIND)
  return CUDA_SUCCESS;
}
