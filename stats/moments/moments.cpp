#include <cmath>

#include <randassay/moments.hpp>

#include "stats/moments/power_sums.hpp"
#include "stats/values/promoted.hpp"

namespace randassay {
namespace {

// Short enough to be read again from the cache, and to keep rounding errors from piling up.
constexpr std::size_t kHostBlock = std::size_t{1} << 15;

// Within four standard deviations, centring the sums costs the variance four bits at most.
bool is_near_mean(const Moments::PowerSums& sums) {
  return sums.first * (sums.first / sums.count) <= sums.second * (16.0 / 17);
}

}  // namespace

void Moments::add(View values) {
  if (values.empty()) return;
  const DeviceScope scope(values);
  const Array packed = contiguous(in_storage_order(values));
  values = packed;
  const bool on_device = is_on_device(values.memory());
  const auto sum_powers = on_device ? stats::device_power_sums : stats::host_power_sums;
  const std::size_t block_size = on_device ? values.size() : kHostBlock;
  double origin = 0;
  stats::convert(on_host(values.subview(0, 1)), Type::f64, &origin);
  if (!std::isfinite(origin)) origin = 0;
  for (std::size_t first = 0; first < values.size(); first += block_size) {
    const View block = values.subview(first, block_size);
    PowerSums sums = sum_powers(block, origin);
    if (!std::isfinite(sums.first)) {
      add_extreme(block, sums.first);
    } else {
      if (!is_near_mean(sums)) sums = sum_powers(block, origin + sums.first / sums.count);
      add(sums);
    }
    origin = mean_;
  }
}

void Moments::add_extreme(View values, double sum) {
  if (values.type() == Type::f64) {  // Only doubles can have overflowed, and may all be finite.
    const Array host = on_host(values);
    const std::span doubles(host.view().as<double>(), values.size());
    sum = 0;
    for (const double x : doubles) sum += std::isfinite(x) ? 0 : x;
    if (sum == 0) {
      for (const double x : doubles) add(x);
      return;
    }
  }
  add(sum, static_cast<double>(values.size()));
}

void Moments::add(double value, double weight) {
  if (!(weight >= 0)) throw ArgumentError("a weight must be 0 or more");
  if (weight == 0) return;
  Moments one;
  one.count_ = weight;
  (std::isfinite(value) ? one.mean_ : one.non_finite_) = value;
  merge(one);
}

void Moments::add(const PowerSums& sums) {
  if (sums.count == 0) return;
  const double d = sums.first / sums.count;
  Moments part;
  part.count_ = sums.count;
  part.mean_ = sums.origin;
  part.mean_remainder_ = d;
  part.second_ = std::isinf(sums.second) ? sums.second : std::fmax(0, sums.second - d * sums.first);
  part.third_ = sums.third - d * (3 * sums.second - 2 * d * sums.first);
  part.fourth_ = sums.fourth - d * (4 * sums.third - d * (6 * sums.second - 3 * d * sums.first));
  merge(part);
}

void Moments::merge(const Moments& other) {
  if (other.count_ == 0) return;
  if (count_ == 0) {
    *this = other;
    return;
  }
  const double total = count_ + other.count_;
  const double p = count_ / total;
  const double q = other.count_ / total;
  const double d = (other.mean_ - mean_) + (other.mean_remainder_ - mean_remainder_);
  const double between = count_ * q * d * d;
  fourth_ += other.fourth_ + between * d * d * (p * p - p * q + q * q) +
             6 * d * d * (p * p * other.second_ + q * q * second_) +
             4 * d * (p * other.third_ - q * third_);
  third_ += other.third_ + between * d * (p - q) + 3 * d * (p * other.second_ - q * second_);
  second_ += other.second_ + between;
  count_ = total;
  non_finite_ += other.non_finite_;

  // The mean moves from the heavier side, and Knuth's two-sum keeps what that addition rounds off.
  const double start = p >= q ? mean_ : other.mean_;
  const double step = p >= q ? mean_remainder_ + q * d : other.mean_remainder_ - p * d;
  mean_ = start + step;
  const double taken = mean_ - start;
  mean_remainder_ = (start - (mean_ - taken)) + (step - taken);
}

double Moments::mean() const {
  if (count_ == 0) return NAN;
  return non_finite_ == 0 ? mean_ + mean_remainder_ : non_finite_;
}

double Moments::per_value(double sum) const { return non_finite_ == 0 ? sum / count_ : NAN; }

double Moments::variance() const { return per_value(second_); }

double Moments::sample_variance() const {
  return count_ > 1 ? variance() * (count_ / (count_ - 1)) : NAN;
}

double Moments::skewness() const { return per_value(third_) / variance() / std::sqrt(variance()); }

double Moments::excess_kurtosis() const { return per_value(fourth_) / variance() / variance() - 3; }

}  // namespace randassay
