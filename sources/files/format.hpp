// Tells the formats apart, and names those that are not read.
#pragma once

#include <cstdint>

#include "sources/files/input.hpp"

namespace randassay::files {

enum class Format : std::uint8_t { npy, text, raw };

// Goes by the input's first bytes and its name. `has_type` is whether the user has named a type,
// as raw values need. Throws for an empty input, and for a container such as gzip or HDF5.
Format format_of(Input& input, bool has_type);

}  // namespace randassay::files
