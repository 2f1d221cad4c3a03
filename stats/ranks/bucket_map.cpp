#include "stats/ranks/bucket_map.hpp"

#include <algorithm>
#include <limits>

namespace randassay::stats {
namespace {

// Calls f(key, length) for each run of equal keys.
template <class K, class F>
void for_each_run(const std::vector<K>& sorted, F f) {
  for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
    while (end < sorted.size() && sorted[end] == sorted[first]) ++end;
    f(sorted[first], end - first);
  }
}

// Stretches the intervals over the sample's range, and beyond it by four times the width of its
// last few values, since a tail goes on where a bounded end does not.
template <class Number>
bool stretch(BucketMap<Number>& map, const std::vector<Number>& sample) {
  const std::size_t few = std::min<std::size_t>(8, sample.size() - 1);
  const auto beyond = [&](Number end, Number inner) {
    return map.squash(map.coordinate(end) + 4 * (map.coordinate(end) - map.coordinate(inner)));
  };
  map.offset = -beyond(sample.front(), sample[few]);
  const auto width = beyond(sample.back(), sample[sample.size() - 1 - few]) + map.offset;
  map.scale = static_cast<decltype(width)>(map.intervals) / width;
  return std::isfinite(map.scale) && map.scale > 0;
}

// In proportion to the number of values that share a typical value's interval.
template <class Number>
double crowding(const BucketMap<Number>& map, const std::vector<Number>& sample) {
  const std::size_t step = std::max<std::size_t>(1, sample.size() / 48);
  double sum = 0;
  for (std::size_t i = step; i < sample.size(); i += step) {
    sum += 1 / (map.position(sample[i]) - map.position(sample[i - step]) + 0.1);
  }
  return sum;
}

// Tries a few centres and spreads, on both scales, over distinct finite values.
template <class Number>
BucketMap<Number> least_crowded(const std::vector<Number>& sample, std::int32_t intervals) {
  BucketMap<Number> best{.intervals = intervals};
  if (sample.size() < 2) return best;
  double least = std::numeric_limits<double>::infinity();
  for (const bool by_key : {false, true}) {
    if (by_key && std::is_integral_v<Number>) break;
    BucketMap<Number> map{.by_key = by_key, .intervals = intervals};
    const auto quartile = [&](std::size_t k) {
      return map.coordinate(sample[std::min(sample.size() * k / 4, sample.size() - 1)]);
    };
    for (const std::size_t centre : {2, 0, 4}) {
      for (const float spread : {0.125F, 0.35F, 0.7F, 1.0F, 1.4F, 2.0F, 16.0F}) {
        map.centre = quartile(centre);
        map.spread = (quartile(3) - quartile(1)) * spread;
        if (!std::isfinite(map.spread) || map.spread <= 0 || !stretch(map, sample)) continue;
        if (const double score = crowding(map, sample); score < least) {
          least = score;
          best = map;
        }
      }
    }
  }
  return best;
}

}  // namespace

template <class Number>
double BucketMap<Number>::upper_edge(std::int32_t bucket) const {
  const std::int32_t interval = pivots ? bucket / 3 : bucket;
  if (holds_one_value(bucket)) return static_cast<double>(pivots[interval]);
  if (pivots && bucket % 3 == 0 &&
      static_cast<std::int32_t>(position(pivots[interval])) == interval) {
    return std::nextafter(static_cast<double>(pivots[interval]), -INFINITY);
  }
  const double squashed = std::clamp<double>((interval + 1.0) / scale - offset, -1, 1);
  Real reach = spread_over(static_cast<Real>(1 - std::abs(squashed)));
  if (!(reach >= spread)) reach = INFINITY;  // It overflowed into the sign.
  const double edge = centre + std::copysign(static_cast<double>(reach) - spread, squashed);
  if constexpr (std::is_floating_point_v<Number>) {
    const auto limit = static_cast<double>(key_of(std::numeric_limits<Number>::infinity()));
    if (by_key) return number_of<Number>(static_cast<Key<Number>>(std::clamp(edge, -limit, limit)));
  }
  return edge;
}

template <class Number>
BucketMap<Number> fit_bucket_map(const std::vector<Key<Number>>& pilot, std::int32_t buckets,
                                 std::vector<Number>& pivots) {
  std::vector<Number> distinct;
  distinct.reserve(pilot.size());
  bool has_ties = false;
  for_each_run(pilot, [&](Key<Number> key, std::size_t length) {
    if (std::isfinite(number_of<Number>(key))) distinct.push_back(number_of<Number>(key));
    has_ties = has_ties || length >= 3;
  });
  BucketMap<Number> map = least_crowded(distinct, has_ties ? buckets / 3 : buckets);
  if (!has_ties) return map;

  pivots.assign(map.intervals, Number{});
  std::vector<std::size_t> longest(map.intervals);
  for_each_run(pilot, [&](Key<Number> key, std::size_t length) {
    const Number value = number_of<Number>(key);
    const auto interval = static_cast<std::size_t>(map.position(value));
    if (length <= longest[interval] || std::isnan(value)) return;
    longest[interval] = length;
    pivots[interval] = value;
  });
  map.pivots = pivots.data();
  return map;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define RANDASSAY_INSTANTIATE(Number)                                                      \
  template struct BucketMap<Number>;                                                       \
  template BucketMap<Number> fit_bucket_map(const std::vector<Key<Number>>&, std::int32_t, \
                                            std::vector<Number>&);
// NOLINTEND(bugprone-macro-parentheses)
RANDASSAY_FOR_EACH_PROMOTED(RANDASSAY_INSTANTIATE)

}  // namespace randassay::stats
