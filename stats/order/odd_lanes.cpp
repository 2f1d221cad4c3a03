// Periods are ranked by Bernstein's bound for their oddest lane, among the head's own values. The
// ranking only chooses what is judged, so no p-value depends on it being exact.
#include "stats/order/odd_lanes.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>

#include "stats/numerics/tails.hpp"

namespace randassay::stats {
namespace {

using std::uint64_t;

// A lane that would fail is among so many periods 99 times in 100.
constexpr std::size_t kFinalists = 24;

// Each value in a far tail has the squared grade 4, of which its tail counts 1.
constexpr int kFarWeight = 3;

auto counts_of(const LaneCounts& lanes, int mark) {
  return Eigen::Map<const Eigen::ArrayXi>(lanes[mark].data(), std::ssize(lanes[mark]));
}
auto levels_of(const LaneCounts& lanes) {
  return counts_of(lanes, kInUpperTail) - counts_of(lanes, kInLowerTail);
}
auto squares_of(const LaneCounts& lanes) {
  return counts_of(lanes, kInUpperTail) + counts_of(lanes, kInLowerTail) +
         kFarWeight * counts_of(lanes, kInFarTail);
}

std::vector<ScoreSums> sums_of(const LaneCounts& lanes) {
  const auto levels = levels_of(lanes);
  const auto squares = squares_of(lanes);
  std::vector<ScoreSums> sums(levels.size());
  for (Eigen::Index lane = 0; lane < levels.size(); ++lane)
    sums[lane] = {levels[lane], squares[lane]};
  return sums;
}

// The law of what each value adds to a sum.
struct Term {
  // The logarithm of the bound for the oddest of some sums of so many terms.
  template <class Sums>
  double log_p(const Sums& sums, uint64_t terms) const {
    if (sums.size() == 0 || variance() <= 0) return 0;
    const auto size = static_cast<double>(terms);
    return std::min(log_bernstein(sums.maxCoeff() - size * mean, size * variance(), most - mean),
                    log_bernstein(size * mean - sums.minCoeff(), size * variance(), mean - least));
  }
  double variance() const { return mean_square - mean * mean; }

  double mean;
  double mean_square;
  double least;
  double most;
};

// Keeps the oddest periods of the head's first `size` values. Threads may offer them at once.
class Ranking {
 public:
  Ranking(const Head& head, uint64_t size) : size_(size) {
    count_lanes(head, size, {1}, 1, [&](const LaneCounts& all) {
      const auto share = [&](int mark) { return all[mark][0] / static_cast<double>(size); };
      const double tails = share(kInLowerTail) + share(kInUpperTail);
      const double far = share(kInFarTail);
      level_ = {share(kInUpperTail) - share(kInLowerTail), tails, -1, 1};
      constexpr int kLargest = 1 + kFarWeight;
      square_ = {tails + kFarWeight * far, tails + (kLargest * kLargest - 1) * far, 0, kLargest};
    });
  }

  void offer(const LaneCounts& lanes) {
    const uint64_t period = lanes[0].size();
    const auto longer = static_cast<Eigen::Index>(size_ % period);
    const auto log_p = [&](const Term& term, const auto& sums) {
      return std::min(term.log_p(sums.head(longer), size_ / period + 1),
                      term.log_p(sums.tail(sums.size() - longer), size_ / period));
    };
    const std::pair rank(
        std::min(log_p(level_, levels_of(lanes)), log_p(square_, squares_of(lanes))) +
            std::log(period),
        period);
    const std::scoped_lock lock(mutex_);
    if (oddest_.size() == kFinalists) {
      if (rank > oddest_.rbegin()->first) return;
      oddest_.erase(std::prev(oddest_.end()));
    }
    oddest_.emplace(rank, sums_of(lanes));
  }

  OddLanes take() {
    OddLanes periods;
    for (auto& [rank, sums] : oddest_) periods.push_back(std::move(sums));
    std::ranges::sort(periods, {}, std::ranges::size);
    return periods;
  }

 private:
  uint64_t size_;
  Term level_{};
  Term square_{};
  std::mutex mutex_;
  std::map<std::pair<double, uint64_t>, std::vector<ScoreSums>> oddest_;
};

}  // namespace

// In a short run, long periods would cost far more than all other checks.
unsigned longest_period_in(uint64_t size) {
  return static_cast<unsigned>(std::min<uint64_t>(kLongestPeriod, size / 256));
}

OddLanes find_odd_lanes(const Head& head, uint64_t size, unsigned workers) {
  const unsigned longest = longest_period_in(size);
  if (longest < 2) return {};
  const uint64_t tried = tried_in(size);
  Ranking ranking(head, tried);
  const LaneHandler offer = [&](const LaneCounts& lanes) { ranking.offer(lanes); };
  if (head.lane_counts().empty()) {
    count_lanes_up_to(head, tried, longest, workers, offer);
  } else {
    CountedLanes{head.lane_counts()}.hand_over(workers, offer);
  }
  OddLanes found = ranking.take();
  if (tried == size) return found;
  std::vector<unsigned> periods(found.size());
  std::ranges::transform(found, periods.begin(), std::ranges::size);
  count_lanes(head, size, periods, workers, [&](const LaneCounts& lanes) {
    found[std::ranges::find(periods, lanes[0].size()) - periods.begin()] = sums_of(lanes);
  });
  return found;
}

std::vector<ScoreSums> sum_lanes(const Head& head, uint64_t size, unsigned period) {
  std::vector<ScoreSums> sums;
  count_lanes(head, size, {period}, 1, [&](const LaneCounts& lanes) { sums = sums_of(lanes); });
  return sums;
}

}  // namespace randassay::stats
