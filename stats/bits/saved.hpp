// The counts of a stretch of a stream, as bytes for other ranks and for checkpoints.
#pragma once

#include <string>
#include <string_view>

#include "stats/bits/counter.hpp"

namespace randassay::stats::bits {

// With the parts of the samples that the stretch cuts, from `pools`.
std::string save(const Battery& battery, const BatteryCounts& tally, const Pools& pools);

// Adds them to `tally`, and has `counter` count the samples whose parts thereby come together.
void merge_saved(const Battery& battery, std::string_view saved, BatteryCounts& tally,
                 Counter& counter);

}  // namespace randassay::stats::bits
