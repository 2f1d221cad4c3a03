// The exact two-sample Kolmogorov-Smirnov statistic, without a full sort.
//
// One pass counts both samples into ordered buckets. The gaps at the buckets' edges bound the
// statistic from below, and each bucket's counts bound the gaps within it from above. A second pass
// gathers the few buckets that could hold the largest gap, and only those are sorted.
#pragma once

#include <string_view>

#include <randassay/hypothesis.hpp>

#include "stats/ranks/rank_table.hpp"

namespace randassay::stats {

inline constexpr std::string_view kFirstSample = "the first sample";
inline constexpr std::string_view kSecondSample = "the second sample";

struct GapSearch {
  Alternative alternative = Alternative::two_sided;
  unsigned threads = 0;
  RankTable* table = nullptr;  // An empty table of these samples' sizes, to be filled on the way.
  Buffer<std::byte>* scratch = nullptr;
  // The host memory for the values that must be sorted. Of two samples that are nearly the same
  // that is all of them, and they are then gathered in several passes.
  std::size_t sorting_bytes = SIZE_MAX;
};

KsResult largest_gap(View a, View b, const GapSearch& how);

}  // namespace randassay::stats
