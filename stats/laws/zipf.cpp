// zipf(exponent): P(k) is proportional to k^-exponent for k = 1, 2, ..., as in NumPy and SciPy.
#include "stats/laws/laws.hpp"

namespace randassay::stats {
namespace {

// The sum of k^-s from k = first on: eight terms, and Euler and Maclaurin's formula for the rest.
// Where that converges slowly the rest is small, so the relative error is under 1e-12.
double hurwitz_zeta(double s, double first) {
  constexpr double kBernoulliOverFactorial[] = {
      1. / 12, -1. / 720, 1. / 30240, -1. / 1209600, 1. / 47900160, -691. / 1307674368000};
  double sum = 0;
  double k = first;
  for (int i = 0; i < 8 && k < 8 * (s + 4); ++i, ++k) sum += std::pow(k, -s);
  const double power = std::pow(k, 1 - s);
  if (power == 0) return sum;
  double rest = 1 / (s - 1) + 0.5 / k;
  double derivative = s / k / k;
  double order = s + 1;
  for (const double coefficient : kBernoulliOverFactorial) {
    rest += coefficient * derivative;
    derivative *= order / k * (order + 1) / k;
    order += 2;
  }
  return sum + power * rest;
}

}  // namespace

class ZipfLaw final : public CountLaw {
 public:
  explicit ZipfLaw(Parameters given) : CountLaw(1, INFINITY), exponent_(given[0]) {
    if (exponent_ <= 1) throw ArgumentError("exponent must be above 1");
    total_ = hurwitz_zeta(exponent_, 1);
  }

  double mean() const override { return moment(1); }
  double variance() const override {
    return exponent_ > 3 ? moment(2) - mean() * mean() : INFINITY;
  }

 private:
  double moment(int order) const {
    return exponent_ > order + 1 ? hurwitz_zeta(exponent_ - order, 1) / total_ : INFINITY;
  }
  double tail_within(Tail which, double k) const override {
    const double above = hurwitz_zeta(exponent_, k + 1) / total_;
    return which == Tail::upper ? above : 1 - above;
  }
  double mass_within(double k) const override { return std::pow(k, -exponent_) / total_; }

  double exponent_;
  double total_;
};

template LawFactory make_law<ZipfLaw>;

}  // namespace randassay::stats
