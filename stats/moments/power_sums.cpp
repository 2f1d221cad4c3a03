#include "stats/moments/power_sums.hpp"

#include <algorithm>
#include <array>

#include "support/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stats/moments/power_sums.cpp"
#include <hwy/foreach_target.h>
// These follow it, once for each target.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace randassay::stats::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// The terms that a lane adds before its sum joins the total. Ties round the same way each time, so
// the error of a sum grows with its number of terms, and not with the root of that.
constexpr std::size_t kTermsInLane = 128;

// Adds the `size` values of one stretch. There are `readable` values from its start.
template <class T>
void add_stretch(const T* values, std::size_t size, std::size_t readable, double origin,
                 Moments::PowerSums& sums) {
  const hn::ScalableTag<double> tag;
  const std::size_t lanes = Lanes(tag);
  auto first = Zero(tag);
  auto second = first;
  auto third = first;
  auto fourth = first;
  std::size_t i = 0;
  for (; i + lanes <= size; i += lanes) {
    hwy::Prefetch(values + std::min(i + 4096 / sizeof(T), readable - 1));
    auto d = Set(tag, origin);
    if constexpr (std::is_same_v<T, float>) {
      d = Sub(PromoteTo(tag, LoadU(hn::Rebind<float, decltype(tag)>(), values + i)), d);
    } else {
      d = Sub(LoadU(tag, values + i), d);
    }
    const auto square = Mul(d, d);
    first = Add(first, d);
    second = Add(second, square);
    third = MulAdd(square, d, third);
    fourth = MulAdd(square, square, fourth);
  }
  sums.first += GetLane(SumOfLanes(tag, first));
  sums.second += GetLane(SumOfLanes(tag, second));
  sums.third += GetLane(SumOfLanes(tag, third));
  sums.fourth += GetLane(SumOfLanes(tag, fourth));
  for (; i < size; ++i) add_deviation(sums, deviation(values[i], origin));
}

template <class T>
void add_powers(const T* values, std::size_t size, double origin, Moments::PowerSums& sums) {
  const std::size_t stretch = kTermsInLane * Lanes(hn::ScalableTag<double>());
  for (std::size_t first = 0; first < size; first += stretch)
    add_stretch(values + first, std::min(stretch, size - first), size - first, origin, sums);
}

Moments::PowerSums power_sums(View values, double origin) {
  Moments::PowerSums sums{.count = static_cast<double>(values.size()), .origin = origin};
  visit(values.type(), [&]<class T>(T /*zero*/) {
    if constexpr (std::is_floating_point_v<T>) {
      add_powers(values.as<T>(), values.size(), origin, sums);
    } else {
      std::array<double, 512> deviations;
      for (std::size_t first = 0; first < values.size(); first += deviations.size()) {
        const std::size_t size = std::min(deviations.size(), values.size() - first);
        const T* block = values.as<T>() + first;
        for (std::size_t i = 0; i < size; ++i) deviations[i] = deviation(block[i], origin);
        add_powers(deviations.data(), size, 0, sums);
      }
    }
  });
  return sums;
}

}  // namespace randassay::stats::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace randassay::stats {

HWY_EXPORT(power_sums);

Moments::PowerSums host_power_sums(View values, double origin) {
  return HWY_DYNAMIC_DISPATCH(power_sums)(values, origin);
}

}  // namespace randassay::stats
#endif
