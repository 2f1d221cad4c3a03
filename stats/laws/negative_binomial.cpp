// negative_binomial(k,p): the failures before the kth success. geometric(p) has k = 1.
#include "stats/laws/laws.hpp"
#include "stats/numerics/tails.hpp"

namespace randassay::stats {

class NegativeBinomialLaw : public CountLaw {
 public:
  explicit NegativeBinomialLaw(Parameters given)
      : NegativeBinomialLaw(positive(given[0], "k"), given[1]) {}
  NegativeBinomialLaw(double k, double p)
      : CountLaw(0, p == 1 ? 0 : INFINITY), k_(k), p_(positive(probability(p, "p"), "p")) {
    if (k > kLargestCount) throw ArgumentError("k must be 1e18 at most");
  }

  double mean() const final { return k_ * (1 - p_) / p_; }
  double variance() const final { return mean() / p_; }

 private:
  double tail_within(Tail which, double failures) const final {
    if (k_ != 1) return beta_tail(which, k_, failures + 1, p_, 1 - p_);
    const double log_more = (failures + 1) * std::log1p(-p_);
    return which == Tail::lower ? -std::expm1(log_more) : std::exp(log_more);
  }
  double mass_within(double failures) const final {
    if (p_ == 1) return 1;
    return k_ / (k_ + failures) * std::exp(log_binomial_mass(k_, k_ + failures, p_));
  }

  double k_;
  double p_;
};

class GeometricLaw final : public NegativeBinomialLaw {
 public:
  explicit GeometricLaw(Parameters given) : NegativeBinomialLaw(1, given[0]) {}
};

template LawFactory make_law<NegativeBinomialLaw>;
template LawFactory make_law<GeometricLaw>;

}  // namespace randassay::stats
