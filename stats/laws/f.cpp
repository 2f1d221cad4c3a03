// f(df1,df2): the quotient of two chi-squares, each over its degrees of freedom.
#include "stats/laws/laws.hpp"

namespace randassay::stats {

class FLaw final : public TailLaw {
 public:
  explicit FLaw(Parameters given)
      : a_(positive(given[0], "df1") / 2), b_(positive(given[1], "df2") / 2) {}

  double quantile(double p) const override { return p > 0 ? Law::quantile(p) : 0; }
  double mean() const override { return b_ > 1 ? b_ / (b_ - 1) : INFINITY; }
  double variance() const override {
    return b_ > 2 ? mean() * mean() * (a_ + b_ - 1) / (a_ * (b_ - 2)) : INFINITY;
  }

  // The relative errors of two gammas and of their quotient. The upper gamma may be 0.
  double arithmetic_error(double x, Roundoff roundoff) const override {
    x = std::max(x, 0.0);
    return x * (5 * roundoff.output + 2 * power_error(std::log(x), roundoff)) +
           gamma_floor(a_, roundoff) / a_;
  }

 private:
  double tail(Tail which, double x) const override {
    if (x <= 0) return which == Tail::lower ? 0 : 1;
    // The odds are those of a beta. Where they leave the doubles, the tail falls as a power.
    const double log_odds = std::log(x) + std::log(a_) - std::log(b_);
    if (const double beyond = std::abs(log_odds) - 600; beyond > 0) {
      const auto [near, far] = log_odds < 0 ? std::pair(a_, b_) : std::pair(b_, a_);
      const double small =
          beta_tail(Tail::lower, near, far, std::exp(-600), 1) * std::exp(-near * beyond);
      return (which == Tail::lower) == (log_odds < 0) ? small : 1 - small;
    }
    const double odds = x * (a_ / b_);
    return beta_tail(which, a_, b_, odds / (1 + odds), 1 / (1 + odds));
  }

  double a_;
  double b_;
};

template LawFactory make_law<FLaw>;

}  // namespace randassay::stats
