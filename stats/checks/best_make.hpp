// The null for a 16-bit type is a union: the values pass if one sound make explains them. That
// costs no alpha, since sound values fail only if their own make is rejected too.
#pragma once

#include <optional>
#include <vector>

#include "stats/checks/checks.hpp"

namespace randassay::stats {

// `checks` are those that depend on the make, and `results` theirs for `evidence`, whose make is
// Make{}. Returns the make under which their least p-value is largest, though the search ends at
// the first that fits well. If all fail by far, it returns the nearest. Unset: that is Make{}.
std::optional<Make> better_make(const Evidence& evidence, std::vector<CheckDefinition> checks,
                                const std::vector<Check>& results, double alpha);

}  // namespace randassay::stats
