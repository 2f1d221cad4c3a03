// Finds the count that stands out most among many.
#pragma once

#include <cstddef>

#include "stats/checks/evidence.hpp"

namespace randassay::stats {

// The i below `size` whose entry(i), a Discrepancy, has the largest divergence. 0 if none has any.
template <class Entry>
std::size_t most_divergent(std::size_t size, const Entry& entry) {
  std::size_t worst = 0;
  double divergence = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const Discrepancy here = entry(i);
    if (!here.may_exceed(divergence) || here.divergence() <= divergence) continue;
    divergence = here.divergence();
    worst = i;
  }
  return worst;
}

}  // namespace randassay::stats
