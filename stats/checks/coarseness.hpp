// What rounding leaves of a law. Where too little is left, the checks pass values that show
// nothing, so the report must not.
#pragma once

#include <optional>
#include <string>

#include "stats/checks/evidence.hpp"

namespace randassay::stats {

// The rounding of text that the null allows for, if it allows for any.
std::optional<Fact> describe_rounding(const Null& null);

// Says why, if the values are too coarse for a pass: the digits of their text cannot tell the law's
// quartiles apart, or the type leaves one value so likely that a constant source would have a
// p-value above exp(log_threshold).
std::optional<std::string> why_too_coarse(const Evidence& evidence, double log_threshold);

}  // namespace randassay::stats
