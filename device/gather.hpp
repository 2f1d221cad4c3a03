// Where the values of a strided array lie, for the host and for kernels.
#pragma once

#include <cstddef>
#include <cstdint>

#include <randassay/portability.hpp>
#include <randassay/view.hpp>

namespace randassay::device {

// The fastest axis comes first.
struct Layout {
  static constexpr int kMostAxes = View::kMostAxes;

  int axes;
  std::int64_t lengths[kMostAxes];
  std::int64_t strides[kMostAxes];

  // In elements, for the value of that number in row-major order.
  RANDASSAY_HOST_DEVICE std::int64_t offset_of(std::int64_t index) const {
    std::int64_t offset = 0;
    for (int axis = 0; axis + 1 < axes; ++axis) {
      offset += index % lengths[axis] * strides[axis];
      index /= lengths[axis];
    }
    return offset + index * strides[axes - 1];
  }
};

// Drops axes of length 1, and joins neighbouring axes that step through memory as one.
Layout layout_of(const View& values);

// Calls f with a zero of the unsigned type that is as wide as `type`.
template <class F>
void visit_width(Type type, F f) {
  if (size_of(type) == 1) return f(std::uint8_t{});
  if (size_of(type) == 2) return f(std::uint16_t{});
  if (size_of(type) == 4) return f(std::uint32_t{});
  f(std::uint64_t{});
}

void gather_on_device(const void* origin, Type type, const Layout& layout, std::uint64_t first,
                      std::size_t count, void* out);

}  // namespace randassay::device
