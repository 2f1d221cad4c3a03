// The calls of a back end that are not public.
#pragma once

#include <cstddef>

#include <randassay/device.hpp>

namespace randassay::device {

// The memory that the current GPU has left.
std::size_t free_bytes();

// Pinned, device or managed memory; null if there is too little.
void* try_allocate(std::size_t bytes, Memory memory);
void release_to_runtime(void* pointer, Memory memory) noexcept;

}  // namespace randassay::device
