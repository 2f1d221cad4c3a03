// Two samples counted into the same ordered buckets, for samples too large to keep.
#pragma once

#include <array>
#include <functional>
#include <mutex>
#include <vector>

#include <randassay/hypothesis.hpp>

#include "stats/ranks/rank_table.hpp"

namespace randassay::stats {

class PairSketch {
 public:
  struct Summary {
    RankTable table;
    KsResult ks;        // Of the gaps at the buckets' edges, so its p-value errs on the large side.
    double unseen_gap;  // The most by which the true statistic can be larger.
  };

  // Fits the buckets to a few thousand values of each sample, on the host.
  PairSketch(View pilot_a, View pilot_b);

  // Counts values of sample 0 or 1, where they live. Threads may add host values at once.
  void add(int sample, View values);

  // Both samples must have had values, and no NaN.
  Summary summary() const;

 private:
  std::function<std::vector<std::uint64_t>(View)> count_;
  std::function<double(std::int32_t bucket)> upper_edge_;
  bool has_pivots_ = false;
  std::array<std::vector<std::uint64_t>, 2> counts_;
  Buffer<std::byte> scratch_;
  std::mutex mutex_;
};

}  // namespace randassay::stats
