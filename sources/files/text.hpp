// Text and tables as sources.
#pragma once

#include <memory>

#include "sources/files/input.hpp"
#include "sources/source.hpp"

namespace randassay::files {

std::unique_ptr<Source> open_text(std::unique_ptr<Input> input, const Request& request);

}  // namespace randassay::files
