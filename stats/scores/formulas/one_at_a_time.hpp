// The formulas, for one double: in a kernel, or on the host.
#pragma once

#include "stats/scores/formulas/formulas.hpp"
#include "stats/scores/value.hpp"

namespace randassay::stats::scalar {

#include "stats/scores/formulas/formula-inl.hpp"

}  // namespace randassay::stats::scalar
