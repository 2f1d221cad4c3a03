// Files and pipes as sources.
#pragma once

#include <memory>

#include "sources/source.hpp"

namespace randassay::files {

// Opens a path, "-" or stdin8 ... stdin64: raw values, a .npy array, or text. The distribution, if
// there is one, says whether whole numbers in text are counts or rounded reals.
std::unique_ptr<Source> open_file(const Request& request);

inline std::unique_ptr<Source> open_file(const SourceSpec& spec) {
  return open_file(Request{spec, std::nullopt});
}

// Whether that is "-", or one of stdin8 ... stdin64.
bool is_standard_input(const std::string& name);

}  // namespace randassay::files
