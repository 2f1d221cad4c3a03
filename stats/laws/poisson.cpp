// poisson(mean)
#include "stats/laws/laws.hpp"
#include "stats/numerics/tails.hpp"

namespace randassay::stats {

// The law of the count less `origin`.
class PoissonLaw final : public CountLaw {
 public:
  explicit PoissonLaw(Parameters given) : PoissonLaw(given[0], 0) {}
  PoissonLaw(double mean, double origin)
      : CountLaw(0 - origin, mean == 0 ? 0 : INFINITY), mean_(mean), origin_(origin) {
    if (mean < 0 || mean > kLargestCount) throw ArgumentError("mean must lie between 0 and 1e18");
  }

  double mean() const override { return mean_ - origin_; }
  double variance() const override { return mean_; }

  std::optional<Relative> relative() const override {
    if (mean() < kNeedsOrigin) return std::nullopt;
    const double origin = std::floor(mean_);
    return Relative{origin, INFINITY, std::make_shared<PoissonLaw>(mean_, origin)};
  }

 private:
  double tail_within(Tail which, double k) const override {
    const double shape = origin_ + k + 1;
    if (shape < kNeedsOrigin) return gamma_tail(other(which), shape, mean_);
    return large_gamma_tail(other(which), shape, mean() - k - 1);
  }
  double mass_within(double k) const override {
    return std::exp(log_poisson_mass(origin_ + k, mean_));
  }

  double mean_;
  double origin_;
};

template LawFactory make_law<PoissonLaw>;

}  // namespace randassay::stats
