// The law of loc + scale * X.
#pragma once

#include <memory>

#include <randassay/law.hpp>

namespace randassay::stats {

// Throws unless the result is a law of the same kind: a discrete one takes a whole loc alone.
std::shared_ptr<const Law> moved_law(std::shared_ptr<const Law> law, double loc, double scale);

}  // namespace randassay::stats
