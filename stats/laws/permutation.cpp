#include "stats/laws/permutation.hpp"

#include "stats/laws/laws.hpp"

namespace randassay::stats {

PermutationModel::PermutationModel(Parameters given) {
  if (given[0] != std::floor(given[0]) || given[0] < 2 || given[0] > 1 << 20)
    throw ArgumentError("length must be a whole number from 2 to 2^20");
  length = static_cast<int>(given[0]);
  first = static_cast<std::int64_t>(whole_shift(given[1]));
}

template LawFactory make_law<PermutationModel>;

}  // namespace randassay::stats
