#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include <randassay/edf.hpp>

#include "stats/values/promoted.hpp"

namespace randassay {
namespace {

std::vector<double> zeros(std::size_t size) {
  std::vector<double> values;
  values.reserve(size);
  device::prefer_huge_pages(values.data(), size * sizeof(double));
  values.resize(size);
  return values;
}

// Searches for several points in step and without branches, so that their cache misses overlap.
template <std::size_t kPoints>
void replace_by_shares(const std::vector<double>& sorted, double* points) {
  const bool outgrows_cache = sorted.size() > 1 << 21;
  std::array<std::size_t, kPoints> at{};
  for (std::size_t left = sorted.size(); left > 1; left -= left / 2) {
    for (std::size_t k = 0; k < kPoints; ++k) {
      // A product, since compilers turn a choice here into a branch.
      at[k] += static_cast<std::size_t>(sorted[at[k] + left / 2] <= points[k]) * (left / 2);
    }
    if (!outgrows_cache) continue;
    for (const std::size_t place : at) __builtin_prefetch(&sorted[place + (left - left / 2) / 2]);
  }
  for (std::size_t k = 0; k < kPoints; ++k) {
    if (std::isnan(points[k])) continue;
    const std::size_t count = at[k] + (sorted[at[k]] <= points[k] ? 1 : 0);
    points[k] = static_cast<double>(count) / static_cast<double>(sorted.size());
  }
}

}  // namespace

// The keys are sorted at the end of the room that the values then take, from its start.
Edf::Edf(View sample) : sorted_(zeros(sample.size())) {
  stats::visit_promoted(stats::promoted_type(sample.type()), [&]<class Number>(Number /*zero*/) {
    using Key = stats::Key<Number>;
    Key* keys = reinterpret_cast<Key*>(sorted_.data() + size()) - size();
    stats::write_sorted_keys<Number>(sample, "the sample", keys);
    std::array<Key, 512> room;
    for (std::size_t first = 0; first < size(); first += room.size()) {
      const std::size_t count = std::min(room.size(), size() - first);
      std::memcpy(room.data(), keys + first, count * sizeof(Key));
      std::transform(room.data(), room.data() + count, &sorted_[first],
                     [](Key key) { return static_cast<double>(stats::number_of<Number>(key)); });
    }
  });
}

double Edf::operator()(double x) const {
  replace_by_shares<1>(sorted_, &x);
  return x;
}

std::vector<double> Edf::operator()(View points) const {
  constexpr std::size_t kBatch = 32;
  std::vector<double> shares = zeros((points.size() + kBatch - 1) / kBatch * kBatch);
  stats::convert(on_host(points).view(), Type::f64, shares.data());
  for (std::size_t i = 0; i < shares.size(); i += kBatch) {
    replace_by_shares<kBatch>(sorted_, &shares[i]);
  }
  shares.resize(points.size());
  return shares;
}

double Edf::quantile(double p) const {
  if (!(p >= 0 && p <= 1)) throw ArgumentError("a quantile's probability must be from 0 to 1");
  // p * n is rounded, so settle the rank by the division that operator() makes.
  const auto n = static_cast<double>(size());
  double rank = std::floor(p * n);
  if (rank / n < p || rank == 0) ++rank;
  return sorted_[static_cast<std::size_t>(rank) - 1];
}

double Edf::band_half_width(double alpha) const {
  if (!(alpha > 0 && alpha < 1)) throw ArgumentError("alpha must lie between 0 and 1");
  return std::sqrt((std::log(2.0) - std::log(alpha)) / (2 * static_cast<double>(size())));
}

Edf::Band Edf::band(double x, double alpha) const {
  const double share = (*this)(x);
  const double half_width = band_half_width(alpha);
  return {std::max(share - half_width, 0.0), std::min(share + half_width, 1.0)};
}

}  // namespace randassay
