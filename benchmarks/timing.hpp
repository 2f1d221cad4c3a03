// The one way in which the benchmarks time a call.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "runs/run.hpp"

namespace randassay::benchmarks {

// The median of at least `runs`, and of as many as fit in a tenth of a second. One run comes first
// that is not timed, to load kernels and touch pages.
inline double median_seconds(const std::function<void()>& work, std::size_t runs = 3) {
  work();
  std::vector<double> seconds;
  for (const Stopwatch all; seconds.size() < runs || all.seconds() < 0.1;) {
    const Stopwatch one;
    work();
    seconds.push_back(one.seconds());
  }
  std::ranges::sort(seconds);
  return seconds[seconds.size() / 2];
}

}  // namespace randassay::benchmarks
