#include "stats/chi_square/pearson_sums.hpp"

#include "support/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stats/chi_square/pearson_sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace randassay::stats::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Adds as many whole vectors as there are from `first`, and returns where they end.
template <class Tag>
std::size_t add_vectors(Tag tag, std::span<const double> a, std::span<const double> b,
                        std::size_t first, PearsonTerm term, PearsonSums& sums) {
  auto sum_a = Zero(tag);
  auto sum_b = Zero(tag);
  auto terms = Zero(tag);
  auto least_count = Set(tag, sums.least_count);
  auto least_mass = Set(tag, sums.least_mass);
  for (; first + Lanes(tag) <= a.size(); first += Lanes(tag)) {
    const auto x = LoadU(tag, a.data() + first);
    const auto y = LoadU(tag, b.data() + first);
    const auto mass = MulAdd(Set(tag, term.a_weight), x, y);
    const auto excess = NegMulAdd(Set(tag, term.ratio), y, x);
    sum_a = Add(sum_a, x);
    sum_b = Add(sum_b, y);
    terms = Add(terms, Div(Mul(excess, excess), Mul(Set(tag, term.ratio), mass)));
    least_count = Min(least_count, Min(x, y));
    least_mass = Min(least_mass, mass);
  }
  sums.a += GetLane(SumOfLanes(tag, sum_a));
  sums.b += GetLane(SumOfLanes(tag, sum_b));
  sums.terms += GetLane(SumOfLanes(tag, terms));
  sums.least_count = GetLane(MinOfLanes(tag, least_count));
  sums.least_mass = GetLane(MinOfLanes(tag, least_mass));
  return first;
}

PearsonSums sum_cells(std::span<const double> a, std::span<const double> b, PearsonTerm term) {
  PearsonSums sums;
  const std::size_t rest = add_vectors(hn::ScalableTag<double>(), a, b, 0, term, sums);
  add_vectors(hn::CappedTag<double, 1>(), a, b, rest, term, sums);
  return sums;
}

}  // namespace randassay::stats::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace randassay::stats {

HWY_EXPORT(sum_cells);

PearsonSums pearson_sums(std::span<const double> a, std::span<const double> b, PearsonTerm term) {
  return HWY_DYNAMIC_DISPATCH(sum_cells)(a, b, term);
}

}  // namespace randassay::stats
#endif
