// Text and tables as sources.
#pragma once

#include "sources/files/input.hpp"
#include "sources/source.hpp"

namespace randassay::files {

// A law's parameter has no report in which to state a doubt, and so is refused for any.
std::unique_ptr<Source> open_text(std::unique_ptr<Input> input, Request request, bool is_parameter);

}  // namespace randassay::files
