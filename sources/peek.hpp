// Learns the length of a short pipe or text before it is read, so that it is judged as the same
// values in a file would be.
#pragma once

#include <cstddef>
#include <memory>

#include "sources/source.hpp"

namespace randassay {

// The same values, with their size set if it is below `most`.
std::unique_ptr<Source> peek(std::unique_ptr<Source> source, std::size_t most);

}  // namespace randassay
