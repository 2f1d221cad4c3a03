// The rows of a two-dimensional array, as streams.
#pragma once

#include <randassay/bits.hpp>

namespace randassay::commands {

// For a file, a pipe, or a generator whose values have a shape.
Report streams_in_rows(const SourceSpec& array, const StreamsOptions& options);

}  // namespace randassay::commands
