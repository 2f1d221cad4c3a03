// NumPy's .npy format, versions 1 to 3, as numpy.lib.format describes it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "sources/files/input.hpp"
#include "sources/source.hpp"

namespace randassay::files {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

std::unique_ptr<Source> open_npy(std::unique_ptr<Input> input, const Request& request);

// What goes before `count` values. NumPy has no bf16, so those are stored as opaque pairs of bytes.
std::string npy_header(Type type, std::uint64_t count);

}  // namespace randassay::files
