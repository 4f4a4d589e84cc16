// Device memory, pinned memory and copies.
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <algorithm>
#include <map>

#include "mock.h"

namespace {

constexpr size_t PAGE = 4096, ALIGNMENT = 256;

struct Allocation {
  size_t bytes;
  char *pages;
  size_t page_bytes;
};
using Allocations = std::map<CUdeviceptr, Allocation>;
Allocations device, pinned;

size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

bool holds(const Allocations &all, const void *start, size_t bytes) {
  std::lock_guard guard(driver_lock);
  auto after = all.upper_bound(CUdeviceptr(start));
  if (after == all.begin()) return false;
  auto &[base, allocation] = *std::prev(after);
  return CUdeviceptr(start) + bytes <= base + allocation.bytes;
}

// The memory ends as near to an unmapped page as its alignment allows.
CUresult allocate(Allocations &all, CUdeviceptr *start, size_t bytes, int access) {
  ENTER_OUTSIDE_CAPTURE;
  REQUIRE(bytes > 0, INVALID_VALUE);
  size_t used = bytes;
  for (auto &[base, allocation] : all) used += allocation.bytes;
  REQUIRE(used <= (gpu_is("small") ? size_t(48) << 20 : size_t(80) << 30), OUT_OF_MEMORY);
  const size_t page_bytes = round_up(bytes, PAGE);
  void *mapping =
      mmap(nullptr, page_bytes + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  REQUIRE(mapping != MAP_FAILED, OUT_OF_MEMORY);
  char *pages = static_cast<char *>(mapping) + PAGE;
  madvise(pages, page_bytes, MADV_HUGEPAGE);
  mprotect(pages, page_bytes, PROT_READ | PROT_WRITE);
  if (computes) memset(pages, 0xff, page_bytes);
  mprotect(pages, page_bytes, access);
  *start = CUdeviceptr(pages + page_bytes - round_up(bytes, ALIGNMENT));
  all[*start] = {bytes, pages, page_bytes};
  live_objects++;
  trace("allocation");
  return CUDA_SUCCESS;
}

CUresult release(Allocations &all, CUdeviceptr start) {
  ENTER_OUTSIDE_CAPTURE;
  REQUIRE(all.count(start), INVALID_VALUE);
  munmap(all[start].pages - PAGE, all[start].page_bytes + 2 * PAGE);
  all.erase(start);
  live_objects--;
  return CUDA_SUCCESS;
}

}  // namespace

bool is_device_memory(const void *start, size_t bytes) { return holds(device, start, bytes); }

void allow_device_memory(bool allowed) {
  for (auto &[start, allocation] : device) {
    mprotect(allocation.pages, allocation.page_bytes, allowed ? PROT_READ | PROT_WRITE : PROT_NONE);
  }
}

CUresult cuMemAlloc(CUdeviceptr *start, size_t bytes) { return allocate(device, start, bytes, PROT_NONE); }
CUresult cuMemFree(CUdeviceptr start) { return release(device, start); }

CUresult cuMemHostAlloc(void **start, size_t bytes, unsigned) {
  return allocate(pinned, reinterpret_cast<CUdeviceptr *>(start), bytes, PROT_READ | PROT_WRITE);
}

CUresult cuMemFreeHost(void *start) { return release(pinned, CUdeviceptr(start)); }

// The real driver takes pageable memory too, but then the copy may not overlap with anything.
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
  REQUIRE(is_device_memory((void *)to, bytes) && holds(pinned, from, bytes), INVALID_VALUE);
  return enqueue(stream, "upload", [=] { memcpy((void *)to, from, bytes); });
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
  REQUIRE(is_device_memory((void *)from, bytes), INVALID_VALUE);
  return enqueue(stream, "download", [=] {
    memcpy(to, (void *)from, bytes);
    computes = !gpu_is("idle");
  });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  REQUIRE(is_device_memory((void *)to, bytes) && is_device_memory((void *)from, bytes), INVALID_VALUE);
  return enqueue(stream, "copy", [=] { memcpy((void *)to, (void *)from, bytes); });
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  REQUIRE(to % 4 == 0 && is_device_memory((void *)to, 4 * count), INVALID_VALUE);
  return enqueue(stream, "fill", [=] { std::fill_n((unsigned *)to, count, value); });
}
