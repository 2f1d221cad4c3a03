// The counts of a stretch of a stream, as bytes for other ranks and for checkpoints.
//
// The counts of the battery's first tests come in order. Records follow, each of which names its
// test: a part of a long sample, or the counts of a later test. A later test without a record has
// counted nothing, so bytes that were saved before it existed still load.
#pragma once

#include <string>
#include <string_view>

#include "stats/bits/counter.hpp"

namespace randassay::stats::bits {

// `pools` has the parts of the long samples that the stretch cuts, and they are saved too.
std::string save(const Battery& battery, const BatteryCounts& tally, const Pools& pools);

// Adds saved counts to `tally`, and has `counter` count the samples whose parts thereby come
// together.
void merge_saved(const Battery& battery, std::string_view saved, BatteryCounts& tally,
                 Counter& counter);

}  // namespace randassay::stats::bits
