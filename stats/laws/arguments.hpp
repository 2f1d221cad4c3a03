// The arrays among a distribution's arguments: their axes, and the part that one draw has.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <randassay/argument.hpp>

namespace randassay::stats {

// An argument's shape without the last `axes`, which make one value of its parameter.
Shape leading_shape(const Argument& argument, std::size_t axes);

// The shape that NumPy broadcasts two shapes to, if there is one.
std::optional<Shape> broadcast_shapes(const Shape& a, const Shape& b);

// An array with its leading axes broadcast to `draws`. Its last `axes` stay as they are.
View broadcast_view(const View& array, std::size_t axes, const Shape& draws);

// What the draw of that row-major number among `draws` has: a number, or a view of the last `axes`.
Argument argument_at(const Argument& argument, std::size_t axes, const Shape& draws,
                     std::uint64_t draw);

// The values of an array in any memory, in row-major order.
std::vector<long double> numbers_of(const View& array);

// "17" or "(3, 17)", for a row-major number.
std::string place_text(const Shape& shape, std::uint64_t number);

}  // namespace randassay::stats
