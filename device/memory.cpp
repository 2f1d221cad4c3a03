// The part of the device layer that is the same under every back end.
#include <sys/mman.h>

#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>

#include <randassay/device.hpp>
#include <randassay/error.hpp>

#include "device/runtime.hpp"

namespace randassay {

bool is_environment_variable_set_to_1(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && std::string_view(value) == "1";
}

namespace device {
namespace {

constexpr std::size_t kHugePage = 2 << 20;

void* allocate_on_host(std::size_t bytes) {
  constexpr std::size_t kCacheLine = 64;
  const bool large = bytes >= 2 * kHugePage;
  void* pointer = nullptr;
  if (posix_memalign(&pointer, large ? kHugePage : kCacheLine, bytes) != 0) return nullptr;
  prefer_huge_pages(pointer, bytes);
  return pointer;
}

}  // namespace

// They cost a tenth as much to touch for the first time.
void prefer_huge_pages(void* pointer, std::size_t bytes) {
  if (bytes >= 2 * kHugePage && std::align(kHugePage, kHugePage, pointer, bytes) != nullptr) {
    ::madvise(pointer, bytes, MADV_HUGEPAGE);
  }
}

void require() {
  const std::string reason = why_unavailable();
  if (!reason.empty()) throw DeviceError("cannot use a GPU: " + reason);
}

Memory default_memory() {
  return is_environment_variable_set_to_1("ROCRAND_USE_HMM") ? Memory::managed : Memory::device;
}

void* allocate(std::size_t bytes, Memory memory) {
  if (bytes == 0) return nullptr;
  if (memory != Memory::host) require();
  void* pointer = memory == Memory::host ? allocate_on_host(bytes) : try_allocate(bytes, memory);
  if (pointer == nullptr) {
    throw DeviceError("cannot allocate " + std::to_string(bytes) + " bytes: the " +
                      (is_on_device(memory) ? "GPU" : "host") + " has less free");
  }
  return pointer;
}

void release(void* pointer, Memory memory) noexcept {
  if (memory == Memory::host) {
    std::free(pointer);
  } else if (pointer != nullptr) {
    release_to_runtime(pointer, memory);
  }
}

}  // namespace device
}  // namespace randassay
