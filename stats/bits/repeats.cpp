#include "stats/bits/repeats.hpp"

#include <algorithm>
#include <cmath>

namespace randassay::stats::bits {

TestOutcome Collisions::judge(std::span<const std::uint64_t> tally, std::uint64_t samples) const {
  const double seen = tally[0];
  const double load = std::ldexp(keys, -bits);
  const double most = samples * load * (keys - 1) / 2;
  const double least = most - seen * load;
  double log_p = 0;
  if (seen > most) log_p = log_poisson_bound(seen, most);
  if (seen < least) log_p = log_poisson_bound(seen, least);
  return {log_p + std::log(2), seen, "collisions: " + seen_and_expected(seen, most)};
}

TestOutcome Birthday::judge(std::span<const std::uint64_t> tally, std::uint64_t samples) const {
  const double seen = tally[0];
  const double most = samples * std::pow(keys, 3) / (4 * (std::ldexp(1, bits) - keys));
  TestOutcome strongest{seen > most ? log_poisson_bound(seen, most) : 0, seen,
                        "equal spacings: " + seen_and_expected(seen, most)};
  keep_stronger(strongest, Collisions{keys, bits}.judge(tally.subspan(1), samples));
  strongest.log_p += std::log(2);
  return strongest;
}

TestOutcome Recurrence::judge(std::span<const std::uint64_t> tally, std::uint64_t samples) const {
  TestOutcome evidence = Collisions{keys(), 2 * kWindows}.judge(tally, samples);
  evidence.detail = "pairs of lags that agree after zeros, as " + evidence.detail;
  return evidence;
}

}  // namespace randassay::stats::bits
