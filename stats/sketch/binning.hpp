// Fits a bin map to a law, and finds where its bins start.
#pragma once

#include <cstdint>
#include <vector>

#include <randassay/detail/sketch/bin_map.hpp>

#include "stats/values/format.hpp"

namespace randassay::stats {

// The map for values of one type. Only the member for its Work type is set.
struct Binning {
  Type type;
  BinMap<float> narrow;
  BinMap<double> wide;

  template <class T>
  const BinMap<Work<T>>& for_type() const {
    if constexpr (sizeof(T) == 8) {
      return wide;
    } else {
      return narrow;
    }
  }

  int bins() const { return type == Type::f64 ? wide.bins : narrow.bins; }
  int operator()(double x) const {
    return type == Type::f64 ? wide(x) : narrow(static_cast<float>(x));
  }
};

// The CDF at the bins' edges is nearly all the cost of a short run, which gains nothing from many
// more bins than values. Runs of kFinelyBinned values or more get all there are.
inline constexpr std::uint64_t kFinelyBinned = kMaxBins / 2 + 1;

// For a run of n values. A discrete law gets a bin for each value within 4,095 of its median, or in
// the shortest runs, if it is smooth, within 511.
Binning fit_binning(Type type, const Law& law, std::uint64_t n);

struct BinStart {
  int bin;
  std::int64_t ordinal;
};

// The first finite value of each bin that has one, in order.
std::vector<BinStart> bin_starts(const Binning& binning);

}  // namespace randassay::stats
