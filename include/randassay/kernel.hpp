// What a .hip source includes: HIP itself, and a checked launch.
#pragma once

// HIP defines a macro, __noinline__, that breaks this header of libstdc++ 13 and later.
#include <chrono>
// So it comes after.
#include <hip/hip_runtime.h>

#include <cstddef>
#include <cstdint>
#include <string>

#include <randassay/device.hpp>
#include <randassay/error.hpp>
#include <randassay/portability.hpp>

#ifdef RANDASSAY_BACKEND_NONE
#include <randassay/detail/no_kernels.hpp>
#endif

namespace randassay::device {

struct Geometry {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
};

// The number of blocks that gives each of `items` a place.
inline unsigned blocks_for(std::uint64_t items, std::uint64_t per_block) {
  return static_cast<unsigned>((items + per_block - 1) / per_block);
}

#ifdef RANDASSAY_BACKEND_NONE

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const Geometry& geometry,
            const Arguments&... arguments) {
  detail::launch_nothing(geometry.grid, geometry.block, geometry.shared_bytes,
                         [&] { kernel(arguments...); });
}

#else

inline void check(hipError_t status, const char* doing) {
  if (status == hipSuccess) return;
  static_cast<void>(hipGetLastError());  // So that a later launch is not blamed for it.
  throw DeviceError(std::string("the GPU failed to ") + doing + ": " + hipGetErrorString(status));
}

#if defined(__CUDACC__) || defined(__HIP__)

// Starts a kernel and returns at once; copy() and synchronize() wait for it.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const Geometry& geometry,
            const Arguments&... arguments) {
#ifdef RANDASSAY_BACKEND_NVIDIA
  if (geometry.shared_bytes >
      32 * 1024) {  // Beyond 48 KiB, static part included, a kernel opts in.
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(geometry.shared_bytes)),
          "reserve shared memory");
  }
#endif
  kernel<<<geometry.grid, geometry.block, geometry.shared_bytes>>>(arguments...);
  check(hipGetLastError(), "launch a kernel");
}

// The block's Geometry::shared_bytes, aligned to 16.
template <class T>
__device__ T* shared_memory() {
  extern __shared__ uint4 dynamic_shared_memory[];
  return reinterpret_cast<T*>(dynamic_shared_memory);
}

#endif
#endif

}  // namespace randassay::device
