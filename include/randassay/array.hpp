// A view that keeps its values alive, and copies between views.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include <randassay/view.hpp>

namespace randassay {

// Values whose type is chosen at run time. Copies of an Array share them.
class Array {
 public:
  Array() = default;

  // Allocates contiguous values, and leaves them uninitialised.
  Array(Type type, const Shape& shape, Memory memory = Memory::host);

  // Values that lie elsewhere. They must outlive the Array, or be held by `owner`.
  explicit Array(View values, std::shared_ptr<const void> owner = nullptr)
      : view_(values), owner_(std::move(owner)) {}

  const View& view() const { return view_; }
  operator const View&() const { return view_; }

  // For writing the values of an Array that has allocated them.
  void* writable() { return const_cast<void*>(view_.data()); }

 private:
  View view_;
  std::shared_ptr<const void> owner_;
};

// Writes values first ... first + count - 1 to `out`, which lies in `memory`, one after another.
void gather(const View& values, std::uint64_t first, std::size_t count, void* out, Memory memory);

// A contiguous copy, with the same shape.
Array copy_of(const View& values, Memory memory);

// The values, contiguous, on the side of the bus where `memory` is. They are copied only if need
// be.
Array contiguous(const View& values, Memory memory);
inline Array contiguous(const View& values) { return contiguous(values, values.memory()); }
inline Array on_host(const View& values) { return contiguous(values, Memory::host); }

// The same values with their axes sorted by stride, for work that does not depend on their order.
// A transposed or column-major array then needs no copy to be contiguous.
View in_storage_order(const View& values);

// While it lives, the GPU that holds the values is the calling thread's current one. Making it
// waits for the values' stream. For values on the host it does nothing.
class DeviceScope {
 public:
  explicit DeviceScope(const View& values);
  ~DeviceScope();
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  int previous_ = -1;
};

}  // namespace randassay
