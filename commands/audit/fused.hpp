#pragma once

#include <randassay/detail/sketch/fused_scan.hpp>

#include "sources/source.hpp"

namespace randassay::commands {

// Empty unless the source's sampler was compiled together with the sketch.
stats::FusedScan fused_scan(const Source& source);

}  // namespace randassay::commands
