// hypergeometric(good,bad,draws): the good items among so many that are drawn without replacement,
// in NumPy's order. SciPy's is hypergeom(good + bad, good, draws).
//
// A narrow law sums its masses. A wide one takes Skovgaard's saddle-point approximation (J. Appl.
// Probab. 24, 1987), whose error falls with the cube of the standard deviation.
#include <array>
#include <numbers>

#include "stats/laws/laws.hpp"
#include "stats/numerics/tails.hpp"

namespace randassay::stats {
namespace {

constexpr double kMostItems = 1e15;
constexpr double kWidestSummed = 400;  // The approximation is then good to 1e-8 in either tail.

double items(Parameters given, std::size_t i, const char* name) {
  if (given[i] != std::floor(given[i]) || given[i] < 0 || given[i] > kMostItems)
    throw ArgumentError(std::string(name) + " must be a whole number from 0 to 1e15");
  return given[i];
}

}  // namespace

class HypergeometricLaw final : public CountLaw {
 public:
  explicit HypergeometricLaw(Parameters given)
      : HypergeometricLaw(items(given, 0, "good"), items(given, 1, "bad"),
                          items(given, 2, "draws")) {}
  HypergeometricLaw(double good, double bad, double draws)
      : CountLaw(std::max(0.0, draws - bad), std::min(good, draws)),
        good_(good),
        bad_(bad),
        draws_(draws),
        total_(good + bad) {
    if (draws > total_) throw ArgumentError("draws must be at most good + bad");
  }

  double mean() const override { return total_ > 0 ? draws_ * good_ / total_ : 0; }
  double variance() const override {
    return total_ > 1 ? mean() * bad_ / total_ * (total_ - draws_) / (total_ - 1) : 0;
  }

 private:
  // The 2 x 2 table: good and drawn, bad and left; then the two that fall as those rise.
  using Table = std::array<double, 4>;
  Table table_at(double k) const { return {k, bad_ - draws_ + k, good_ - k, draws_ - k}; }

  double mass_within(double k) const override {
    if (variance() == 0) return 1;
    // Any chance would do. This one keeps all three binomials near their centres.
    const double chance = std::min(draws_, total_ - draws_) / total_;
    const auto log_mass = [&](double drawn, double all) {
      return log_binomial_mass(2 * draws_ > total_ ? all - drawn : drawn, all, chance);
    };
    return std::exp(log_mass(k, good_) + log_mass(draws_ - k, bad_) - log_mass(draws_, total_));
  }

  double tail_within(Tail which, double k) const override {
    if (variance() > kWidestSummed * kWidestSummed) return saddle_point_tail(which, k + 0.5);
    const Tail outer = k + 0.5 < mean() ? Tail::lower : Tail::upper;
    const double start = outer == Tail::lower ? k : k + 1;
    auto [a, b, c, d] = table_at(start);
    if (outer == Tail::lower) std::tie(a, b, c, d) = std::tuple(c, d, a, b);
    double sum = 0;
    for (double term = mass_within(start); term > 1e-17 * sum; --c, --d) {
      sum += term;
      term *= c * d / (++a * ++b);
    }
    return which == outer ? sum : 1 - sum;
  }

  double saddle_point_tail(Tail which, double edge) const {
    const double left = total_ - draws_;
    const Table due = {mean(), bad_ * left / total_, good_ * left / total_, bad_ * draws_ / total_};
    const Table seen = table_at(edge);
    // The smallest entry loses the fewest digits.
    const std::size_t least = std::ranges::min_element(due) - due.begin();
    const double excess = (seen[least] - due[least]) * (least < 2 ? 1 : -1);
    const double sd = std::sqrt(mean() * due[1] / total_);
    if (std::abs(excess) > 50 * sd) return (which == Tail::lower) == (excess > 0) ? 1 : 0;
    double deviance = 0;
    double log_odds = 0;
    double log_spread = 0;
    for (std::size_t i = 0; i < 4; ++i) {
      const double sign = i < 2 ? 1 : -1;
      const double log_ratio = std::log1p(sign * excess / due[i]);
      deviance += 2 * shape_exponent(seen[i], -sign * excess);
      log_odds += sign * log_ratio;
      log_spread += log_ratio / 2;
    }
    const double root = std::copysign(std::sqrt(deviance), excess);
    const double wald = 2 * std::sinh(log_odds / 2) * sd * std::exp(log_spread);
    // At the centre the two cancel, and leave a sixth of the skewness.
    const double skewness = (bad_ - good_) / total_ * (left - draws_) / total_ / sd;
    return corrected_normal_tail(which, root,
                                 std::abs(root) < 1e-4 ? skewness / 6 : 1 / root - 1 / wald);
  }

  double good_;
  double bad_;
  double draws_;
  double total_;
};

template LawFactory make_law<HypergeometricLaw>;

}  // namespace randassay::stats
