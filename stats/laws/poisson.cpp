// poisson(mean)
#include "stats/laws/laws.hpp"
#include "stats/numerics/tails.hpp"

namespace randassay::stats {

class PoissonLaw final : public CountLaw {
 public:
  explicit PoissonLaw(Parameters given)
      : CountLaw(0, given[0] == 0 ? 0 : INFINITY), mean_(given[0]) {
    if (mean_ < 0 || mean_ > 1e15) throw ArgumentError("mean must lie between 0 and 1e15");
  }

  double mean() const override { return mean_; }
  double variance() const override { return mean_; }

 private:
  double tail_within(Tail which, double k) const override {
    return gamma_tail(other(which), k + 1, mean_);
  }
  double mass_within(double k) const override { return std::exp(log_poisson_mass(k, mean_)); }

  double mean_;
};

template LawFactory make_law<PoissonLaw>;

}  // namespace randassay::stats
