// A run's identity: all that its counts depend on. A checkpoint and every rank must have the same.
#pragma once

#include <vector>

#include <randassay/options.hpp>

#include "sources/source.hpp"

namespace randassay {

// The options that change what is counted or when a run ends.
std::vector<Fact> identity_of(const Options& options);

// Those, and what decides the source's values. Throws for a source that cannot be read twice.
std::vector<Fact> identity_of(const SourceSpec& spec, const SourceInfo& info,
                              const Options& options);

// For values that differ between devices, as a GPU's logarithms do from the CPU's.
Fact made_on(bool gpu);

}  // namespace randassay
