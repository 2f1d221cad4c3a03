// The Cramér-von Mises and Anderson-Darling tests against a distribution with known parameters.
//
// Both measure how far u = F(x) lies from uniform. Equal values share out their rounding interval's
// probability evenly, so that ties, coarse types and discrete laws make a test cautious rather than
// wrong.
#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <numbers>
#include <span>

#include <randassay/edf.hpp>
#include <randassay/hypothesis.hpp>

#include "stats/ranks/quadratic_null.hpp"
#include "stats/values/rounding_interval.hpp"

namespace randassay {
namespace {

constexpr std::size_t kBlock = 128;

// One tail of a law, in its own right.
struct Tail {
  const Law& law;
  bool upper;
  double operator()(double x) const { return upper ? law.survival(x) : law.cdf(x); }
};

// In a large sample neighbours lie so close that a quintic through six points gives the tail to
// rounding error. Where it misses at either of two more points, nothing is written.
bool interpolate(const Tail& tail, std::span<const double> sorted, double* out) {
  constexpr std::array kNodes = {0.0, 1.0, 0.345, 0.655, 0.095, 0.905};  // Chebyshev's
  const double width = sorted.back() - sorted.front();
  std::array<double, kNodes.size()> at;
  std::array<double, kNodes.size()> newton;
  for (std::size_t k = 0; k < at.size(); ++k) {
    at[k] = sorted.front() + width * kNodes[k];
    newton[k] = tail(at[k]);
    for (std::size_t j = 0; j < k; ++j) newton[k] = (newton[k] - newton[j]) / (at[k] - at[j]);
  }
  const auto quintic = [at, newton](double x) {
    double sum = newton.back();
    for (std::size_t k = at.size() - 1; k-- > 0;) sum = sum * (x - at[k]) + newton[k];
    return sum;
  };
  for (const double along : {0.21, 0.5}) {
    const double x = sorted.front() + width * along;
    if (!(std::abs(quintic(x) - tail(x)) <= 4e-15 * quintic(x))) return false;
  }
  std::transform(sorted.begin(), sorted.end(), out, quintic);
  return true;
}

// One side of a sorted sample's median, and that tail's probability at each of its values.
class Side {
 public:
  Side(std::span<const double> sorted, double whole_size, Type type, const Tail& tail)
      : sorted_(sorted),
        per_value_(1 / whole_size),
        type_(type),
        tail_(tail),
        is_coarse_(!is_floating(type) || size_of(type) == 2 || tail.law.discrete()) {}

  // The sum of term(t, due) over the values, where t is the tail's probability, and `due` is what
  // that would be in a perfectly even sample.
  template <class Term>
  long double sum(Term term) {
    long double total = 0;
    std::array<double, kBlock> points{};
    for (std::size_t first = 0; first < sorted_.size(); first += kBlock) {
      const auto block = sorted_.subspan(first, std::min(kBlock, sorted_.size() - first));
      if (!is_coarse_) evaluate(block, points.data());
      double part = 0;
      for (std::size_t k = 0, i = first; k < block.size(); ++k, ++i) {
        if (i >= run_.end && needs_interval(i, points[k])) start_run(i);
        part += term(i < run_.end ? within_run(i) : points[k], due(i));
      }
      total += part;
    }
    return total;
  }

 private:
  // Equal values, and the tail at the two edges of their rounding interval.
  struct Run {
    std::size_t first = 0;
    std::size_t end = 0;
    double at_lower = 0;
    double at_upper = 0;
    bool is_blurred = false;  // Whether the true edges lie between doubles.
  };

  double due(std::size_t i) const {
    return (static_cast<double>(tail_.upper ? sorted_.size() - 1 - i : i) + 0.5) * per_value_;
  }

  void evaluate(std::span<const double> block, double* out) const {
    const double width = block.back() - block.front();
    if (block.front() == block.back()) {
      std::fill_n(out, block.size(), tail_(block.front()));
    } else if (block.size() < kBlock || !std::isfinite(width) || !interpolate(tail_, block, out)) {
      std::transform(block.begin(), block.end(), out, tail_);
    }
  }

  // The end of a support has probability 0 only as a point.
  bool needs_interval(std::size_t i, double point) const {
    return is_coarse_ || point <= 0 || point >= 1 ||
           (i + 1 < sorted_.size() && sorted_[i + 1] == sorted_[i]);
  }

  void start_run(std::size_t i) {
    const double x = sorted_[i];
    std::size_t end = i;
    while (end < sorted_.size() && sorted_[end] == x) ++end;
    const stats::RoundingInterval rounding = stats::rounding_interval(x, type_);
    const bool is_blurred = (type_ == Type::f64 && !tail_.law.discrete()) ||
                            (size_of(type_) == 8 && std::abs(x) >= 0x1p52);
    run_ = {i, end, tail_(rounding.lower), tail_(rounding.upper), is_blurred};
  }

  // Where the interval is only known to lie between these edges, a value gets the benefit of the
  // doubt.
  double within_run(std::size_t i) const {
    if (run_.is_blurred) {
      return std::clamp(due(i), std::min(run_.at_lower, run_.at_upper),
                        std::max(run_.at_lower, run_.at_upper));
    }
    const double along =
        (static_cast<double>(i - run_.first) + 0.5) / static_cast<double>(run_.end - run_.first);
    return run_.at_lower + (run_.at_upper - run_.at_lower) * along;
  }

  std::span<const double> sorted_;
  double per_value_;
  Type type_;
  Tail tail_;
  bool is_coarse_;
  Run run_;
};

template <class Term>
double sum_over_tails(const Edf& edf, Type type, const Law& law, Term term) {
  const std::span<const double> sorted(edf.sorted());
  const auto n = static_cast<double>(sorted.size());
  const std::size_t split =
      std::upper_bound(sorted.begin(), sorted.end(), law.quantile(0.5)) - sorted.begin();
  return static_cast<double>(Side(sorted.first(split), n, type, {law, false}).sum(term) +
                             Side(sorted.subspan(split), n, type, {law, true}).sum(term));
}

bool leaves_support(const Edf& edf, Type type, const Law& law) {
  return stats::rounding_interval(edf.sorted().front(), type).upper < law.quantile(0) ||
         stats::rounding_interval(edf.sorted().back(), type).lower > law.upper_quantile(0);
}

}  // namespace

TestResult cramer_von_mises_test(View sample, const Distribution& distribution) {
  const auto n = static_cast<double>(sample.size());
  const auto squared_gap = [](double tail, double due) { return (tail - due) * (tail - due); };
  const double statistic =
      1 / (12 * n) + sum_over_tails(Edf(sample), sample.type(), distribution.law(), squared_gap);
  return {statistic, stats::log_cramer_von_mises(statistic, 1.0 / 6, (4 * n - 3) / (180 * n))};
}

TestResult anderson_darling_test(View sample, const Distribution& distribution) {
  const Edf edf(sample);
  const Law& law = distribution.law();
  if (leaves_support(edf, sample.type(), law)) return {HUGE_VAL, -HUGE_VAL};
  // A tail that underflows counts as the least double, which understates the statistic.
  const auto term = [](double tail, double due) {
    return -1 - 2 * (due * std::log(std::max(tail, DBL_MIN)) +
                     (1 - due) * std::log(std::max(1 - tail, DBL_MIN)));
  };
  const double statistic = sum_over_tails(edf, sample.type(), law, term);
  constexpr double kPiSquared = std::numbers::pi * std::numbers::pi;
  const double variance =
      2 * (kPiSquared - 9) / 3 + (10 - kPiSquared) / static_cast<double>(edf.size());
  return {statistic, stats::log_anderson_darling(statistic, variance)};
}

}  // namespace randassay
