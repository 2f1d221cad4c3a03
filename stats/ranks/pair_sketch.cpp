#include "stats/ranks/pair_sketch.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stats/ranks/bucket_passes.hpp"
#include "stats/ranks/ks_null.hpp"

namespace randassay::stats {
namespace {

constexpr std::int32_t kBuckets = 30'000;  // What 64 KiB of a GPU's shared memory can count.

}  // namespace

PairSketch::PairSketch(View pilot_a, View pilot_b) {
  // Rounding to double keeps the order, which is all that buckets need.
  const Type target = promoted_type(pilot_a.type());
  visit_promoted(target == promoted_type(pilot_b.type()) ? target : Type::f64,
                 [&]<class Number>(Number /*zero*/) {
                   std::vector<Key<Number>> pilot(pilot_a.size() + pilot_b.size());
                   const auto pilots = host_passes<Number>(pilot_a, pilot_b, 1);
                   pilots->pick(0, pilot_a.size(), pilot.data());
                   pilots->pick(1, pilot_b.size(), pilot.data() + pilot_a.size());
                   sort_keys(pilot.data(), pilot.size());
                   const auto pivots = std::make_shared<std::vector<Number>>();
                   const BucketMap<Number> map = fit_bucket_map<Number>(pilot, kBuckets, *pivots);
                   count_ = [map, pivots, this](View values) {
                     const auto passes = is_on_device(values.memory())
                                             ? device_passes<Number>(values, {}, scratch_)
                                             : host_passes<Number>(values, {}, 1);
                     passes->use(map);
                     passes->count();
                     return std::move(passes->take_counts()[0]);
                   };
                   upper_edge_ = [map, pivots](std::int32_t bucket) {
                     return map.upper_edge(bucket);
                   };
                   has_pivots_ = map.pivots != nullptr;
                   for (auto& own : counts_) own.resize(map.buckets());
                 });
}

void PairSketch::add(int sample, View values) {
  const std::vector<std::uint64_t> more = count_(values);
  const std::scoped_lock lock(mutex_);
  auto& own = counts_[sample];
  std::transform(own.begin(), own.end(), more.begin(), own.begin(), std::plus<>());
}

PairSketch::Summary PairSketch::summary() const {
  const auto& [in_a, in_b] = counts_;
  const std::uint64_t n = std::reduce(in_a.begin(), in_a.end());
  const std::uint64_t m = std::reduce(in_b.begin(), in_b.end());
  const auto gap = [n, m](std::uint64_t a, std::uint64_t b) {
    return static_cast<double>(a) / static_cast<double>(n) -
           static_cast<double>(b) / static_cast<double>(m);
  };
  Summary summary{RankTable(n, m), {}, 0};
  double bound = 0;
  std::uint64_t a = 0;
  std::uint64_t b = 0;
  for (std::int32_t bucket = 0; bucket < static_cast<std::int32_t>(in_a.size()); ++bucket) {
    if (!(has_pivots_ && is_pivot_bucket(bucket))) {
      bound = std::max({bound, gap(a + in_a[bucket], b), -gap(a, b + in_b[bucket])});
    }
    a += in_a[bucket];
    b += in_b[bucket];
    if (summary.table.wants(a + b)) summary.table.add({upper_edge_(bucket), a, b});
    if (std::abs(gap(a, b)) > summary.ks.statistic) {
      summary.ks = {{std::abs(gap(a, b)), 0}, upper_edge_(bucket), gap(a, b) < 0 ? -1 : 1};
    }
  }
  summary.ks.log_p = log_ks_large_samples(summary.ks.statistic, n, m, true);
  summary.unseen_gap = std::max(0.0, bound - summary.ks.statistic);
  return summary;
}

}  // namespace randassay::stats
