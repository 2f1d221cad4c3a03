// Scores tokens on the GPU. These launch kernels, and do not wait for them.
#pragma once

#include "stats/tokens/counts.hpp"

namespace randassay::stats::tokens {

// The rows must be of a floating-point type. Unless `may_cut`, none of them has a cut.
void score_on_device(const Draws& draws, const RowRules& rules, bool may_cut, const Sink& sink);
void look_up_on_device(const TableView& table, const Draws& draws, const RowRules& rules,
                       const Sink& sink);

}  // namespace randassay::stats::tokens
