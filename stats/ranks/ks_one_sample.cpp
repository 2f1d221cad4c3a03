// The Kolmogorov-Smirnov test against a distribution.
//
// The CDF at the ends of a stretch of sorted values bounds every gap within it, so stretches are
// halved only while they could hold the largest, and the CDF is evaluated about sqrt(n) times. A
// large sample is not sorted: it is counted into buckets, and the same bounds pick the few to sort.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <randassay/edf.hpp>
#include <randassay/hypothesis.hpp>

#include "stats/ranks/bucket_passes.hpp"
#include "stats/ranks/ks_null.hpp"
#include "stats/values/rounding_interval.hpp"

namespace randassay {
namespace {

// Up to this many values, sorting them all is the faster way.
constexpr std::size_t kSortOutright = 150'000;
// A computed CDF is not quite monotone.
constexpr double kCdfNoise = 1e-14;

class GapToCdf {
 public:
  GapToCdf(View sample, const Law& law, Alternative alternative)
      : size_(static_cast<double>(sample.size())),
        type_(sample.type()),
        law_(law),
        counts_above_(alternative != Alternative::less),
        counts_below_(alternative != Alternative::greater) {
    best_.statistic = -1;
  }

  const KsResult& best() const { return best_; }

  // The most that a gap can be among values of ranks [first, end), whose CDF is from low to high.
  double bound(std::size_t first, std::size_t end, double low, double high) const {
    return std::max(counts_above_ ? share(end) - low : -1,
                    counts_below_ ? high - share(first) : -1);
  }

  // Takes values that are neighbours in the sorted sample, from that rank on.
  void search(std::span<const double> sorted, std::size_t first_rank) {
    sorted_ = sorted;
    first_rank_ = first_rank;
    std::vector<Stretch> open{{visit(first_rank), visit(first_rank + sorted.size() - 1)}};
    std::vector<Stretch> halves;
    for (; !open.empty(); open.swap(halves)) {
      halves.clear();
      for (const Stretch& stretch : open) {
        if (!may_hold_largest(stretch)) continue;
        const Point middle = visit((stretch.first.index + stretch.last.index) / 2);
        halves.push_back({stretch.first, middle});
        halves.push_back({middle, stretch.last});
      }
    }
  }

 private:
  struct Point {
    std::size_t index;
    double cdf;
  };
  struct Stretch {
    Point first;
    Point last;
  };

  double share(std::size_t count) const { return static_cast<double>(count) / size_; }

  double value(std::size_t index) const { return sorted_[index - first_rank_]; }

  bool may_hold_largest(const Stretch& stretch) const {
    const auto [first, last] = stretch;
    if (last.index - first.index < 2 || value(first.index) == value(last.index)) return false;
    return bound(first.index + 1, last.index, first.cdf, last.cdf) >= best_.statistic - kCdfNoise;
  }

  Point visit(std::size_t index) {
    const double x = value(index);
    const double cdf = law_.cdf(x);
    if ((counts_above_ && share(index + 1) - cdf >= best_.statistic) ||
        (counts_below_ && cdf - share(index) >= best_.statistic)) {
      // The EDF at x is matched with the CDF at the top of x's rounding interval, and the EDF just
      // below x with its bottom. For a continuous law, an interval that expects next to no value is
      // a point, as in the textbook.
      const stats::RoundingInterval rounding = stats::rounding_interval(x, type_);
      double bottom = law_.cdf(rounding.lower);
      double top = law_.cdf(rounding.upper);
      if ((top - bottom) * size_ < 0.01 && !law_.discrete()) bottom = top = cdf;
      if (counts_above_) keep_if_larger(share(index + 1) - top, x, 1);
      if (counts_below_) keep_if_larger(bottom - share(index), x, -1);
    }
    return {index, cdf};
  }

  void keep_if_larger(double gap, double location, int sign) {
    if (gap < best_.statistic || (gap == best_.statistic && location >= best_.location)) return;
    best_.statistic = gap;
    best_.location = location;
    best_.sign = sign;
  }

  std::span<const double> sorted_;
  std::size_t first_rank_ = 0;
  double size_;
  Type type_;
  const Law& law_;
  bool counts_above_;
  bool counts_below_;
  KsResult best_;
};

// A sample that is counted into buckets.
template <class Number>
class CountedSample {
 public:
  CountedSample(View sample, const Law& law, GapToCdf& gap)
      : law_(law),
        gap_(gap),
        host_(stats::unordered_on_host(sample)),
        passes_(stats::host_passes<Number>(host_, {}, 1)) {
    map_ = stats::count_into_buckets<Number>(*passes_, sample.size(), 0, pivots_);
    const std::vector<std::uint64_t> counts = std::move(passes_->take_counts()[0]);
    if (counts.back() > 0) stats::refuse_nan(sample, "the sample");
    ranks_.resize(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), ranks_.begin(), std::uint64_t{0});
  }

  // The gaps at the buckets' edges suggest a floor. Should rounding leave the largest gap below it,
  // the second search starts from a gap that the values do have.
  void search() {
    const double floor = search_above(-1, true);
    if (gap_.best().statistic < floor) search_above(gap_.best().statistic, false);
  }

 private:
  using Key = stats::Key<Number>;

  struct Edge {
    std::int32_t bucket;  // The one above it.
    double cdf_below;     // At the last value below it,
    double cdf_above;     // and at the first above.
  };
  using Stretch = std::pair<Edge, Edge>;

  Edge edge(std::int32_t bucket) const {
    using Limits = std::numeric_limits<Number>;
    Key below = stats::key_of(Limits::has_infinity ? -Limits::infinity() : Limits::min());
    Key above = stats::key_of(Limits::has_infinity ? Limits::infinity() : Limits::max());
    for (Key middle = 0; middle = std::midpoint(below, above), middle != below;) {
      (map_.bucket(stats::number_of<Number>(middle)) < bucket ? below : above) = middle;
    }
    const auto cdf = [&](Key key) {
      return law_.cdf(static_cast<double>(stats::number_of<Number>(key)));
    };
    // A bucket may start at the least value, or above the greatest.
    const bool first = map_.bucket(stats::number_of<Number>(below)) >= bucket;
    const bool last = map_.bucket(stats::number_of<Number>(above)) < bucket;
    return {bucket, cdf(last ? above : below), cdf(first ? below : above)};
  }

  double bound(const Stretch& stretch) const {
    const auto& [from, to] = stretch;
    if (ranks_[from.bucket] == ranks_[to.bucket]) return -HUGE_VAL;
    return gap_.bound(ranks_[from.bucket], ranks_[to.bucket], from.cdf_above, to.cdf_below) +
           kCdfNoise;
  }

  // Searches the buckets whose gap may reach `floor`, and returns that.
  double search_above(double floor, bool raise_floor) {
    std::vector<Stretch> open{{edge(0), edge(map_.buckets())}};
    for (bool halved = true; std::exchange(halved, false);) {
      for (const auto& [from, to] : std::exchange(open, {})) {
        if (bound({from, to}) < floor) continue;
        if (to.bucket - from.bucket == 1) {
          open.push_back({from, to});
          continue;
        }
        const Edge middle = edge(std::midpoint(from.bucket, to.bucket));
        const std::size_t rank = ranks_[middle.bucket];
        if (raise_floor)
          floor = std::max(floor, gap_.bound(rank, rank, middle.cdf_above, middle.cdf_below));
        open.insert(open.end(), {{from, middle}, {middle, to}});
        halved = true;
      }
    }
    sort_and_search(open);
    return floor;
  }

  void sort_and_search(const std::vector<Stretch>& buckets) {
    stats::BucketSet wanted(map_.buckets());
    std::size_t size = 0;
    for (const auto& [from, to] : buckets) {
      if (map_.holds_one_value(from.bucket)) continue;
      wanted.insert(from.bucket);
      size += ranks_[to.bucket] - ranks_[from.bucket];
    }
    const Buffer<Key> keys = stats::gather_sorted(*passes_, 0, wanted, size);
    const Key* next = keys.data();
    std::vector<double> values;
    for (const auto& [from, to] : buckets) {
      if (map_.holds_one_value(from.bucket)) {
        values = {map_.upper_edge(from.bucket)};
        for (const std::size_t rank : {ranks_[from.bucket], ranks_[to.bucket] - 1})
          gap_.search(values, rank);
        continue;
      }
      values.resize(ranks_[to.bucket] - ranks_[from.bucket]);
      for (double& value : values) value = static_cast<double>(stats::number_of<Number>(*next++));
      gap_.search(values, ranks_[from.bucket]);
    }
  }

  const Law& law_;
  GapToCdf& gap_;
  Array host_;
  std::unique_ptr<stats::BucketPasses<Number>> passes_;
  std::vector<Number> pivots_;
  stats::BucketMap<Number> map_;
  std::vector<std::uint64_t> ranks_;  // The values below each bucket.
};

}  // namespace

KsResult ks_test(View sample, const Distribution& distribution, Alternative alternative) {
  GapToCdf gap(sample, distribution.law(), alternative);
  // The many ties of 16-bit floats make buckets slow, and a sort fast.
  const bool is_half = is_floating(sample.type()) && size_of(sample.type()) == 2;
  if (sample.size() <= kSortOutright || is_half) {
    gap.search(Edf(sample).sorted(), 0);
  } else {
    stats::visit_promoted(stats::promoted_type(sample.type()), [&]<class Number>(Number /*zero*/) {
      CountedSample<Number>(sample, distribution.law(), gap).search();
    });
  }
  KsResult result = gap.best();
  result.log_p = stats::log_ks_one_sample(result.statistic, sample.size(),
                                          alternative == Alternative::two_sided);
  return result;
}

}  // namespace randassay
