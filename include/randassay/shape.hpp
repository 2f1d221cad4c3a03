// The lengths of an array's axes. Values are numbered in row-major order: the last axis is fastest.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <randassay/error.hpp>

namespace randassay {

using Shape = std::vector<std::size_t>;

// For each axis, the distance in elements from one index to the next. It may be negative or 0.
using AxisStrides = std::vector<std::ptrdiff_t>;

// "(64, 128)"
inline std::string shape_text(const Shape& shape) {
  std::string text;
  for (const std::size_t length : shape)
    text += (text.empty() ? "" : ", ") + std::to_string(length);
  return "(" + text + ")";
}

inline std::size_t count_of(const Shape& shape) {
  std::size_t count = 1;
  for (const std::size_t length : shape) {
    if (__builtin_mul_overflow(count, length, &count))
      throw ArgumentError("the shape " + shape_text(shape) + " has 2^64 values or more");
  }
  return count;
}

inline AxisStrides row_major_strides(const Shape& shape) {
  AxisStrides strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis > 1; --axis)
    strides[axis - 2] = strides[axis - 1] * static_cast<std::ptrdiff_t>(shape[axis - 1]);
  return strides;
}

}  // namespace randassay
