// Text and tables as sources.
#pragma once

#include <memory>

#include "sources/files/input.hpp"
#include "sources/source.hpp"

namespace randassay::files {

std::unique_ptr<Source> open_text(std::unique_ptr<Input> input, const Request& request);

// Every value of the text, as f64.
std::unique_ptr<Source> open_text_array(std::unique_ptr<Input> input);

}  // namespace randassay::files
