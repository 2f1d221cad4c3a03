// The ways in which the benchmarks time a call.
#pragma once

#include <algorithm>
#include <cmath>
#include <ctime>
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

// The least processor time of three runs, which other programs on the machine do not lengthen.
inline double least_processor_seconds(const std::function<void()>& work) {
  double least = HUGE_VAL;
  for (int run = 0; run < 3; ++run) {
    const std::clock_t start = std::clock();
    work();
    least = std::min(least, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return least;
}

}  // namespace randassay::benchmarks
