// NumPy's .npy format, versions 1 to 3, as numpy.lib.format describes it.
#pragma once

#include <string>
#include <string_view>

#include "sources/files/binary.hpp"

namespace randassay::files {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

// Reads the header, and applies the request's column and type. A narrower integer type is left to
// the caller.
Storage locate_npy(Input& input, const Request& request);

// What goes before values in row-major order. NumPy has no bf16, so those are stored as opaque
// pairs of bytes.
std::string npy_header(Type type, const Shape& shape);

}  // namespace randassay::files
