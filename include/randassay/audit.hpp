// Are these independent draws from a distribution?
#pragma once

#include <randassay/distribution.hpp>
#include <randassay/options.hpp>
#include <randassay/report.hpp>
#include <randassay/source.hpp>
#include <randassay/view.hpp>

namespace randassay {

// Below this many values a report is inconclusive, unless it fails.
inline constexpr std::uint64_t kFewestToJudge = 100;

// One pass, in constant memory. Values in device or managed memory are audited on the GPU.
// Throws ArgumentError for bad options, and InputError for an empty or broken input.
Report audit(View values, const Distribution& distribution, const Options& options = {});
Report audit(const SourceSpec& source, const Distribution& distribution,
             const Options& options = {});

}  // namespace randassay
