// binomial(n,p), and bernoulli(p), which is binomial(1,p).
#include "stats/laws/laws.hpp"
#include "stats/numerics/tails.hpp"

namespace randassay::stats {

// The law of the successes less `origin`. Counts are long doubles, which hold any 64-bit integer.
class BinomialLaw : public CountLaw {
 public:
  explicit BinomialLaw(Parameters given)
      : BinomialLaw(whole(given.exact[0], "n"), probability(given[1], "p")) {}
  BinomialLaw(long double n, double p, long double origin = 0)
      : CountLaw(static_cast<double>((p == 1 ? n : 0) - origin),
                 static_cast<double>((p == 0 ? 0 : n) - origin)),
        n_(n),
        p_(p),
        origin_(origin) {}

  double mean() const final { return static_cast<double>(n_ * p_ - origin_); }
  double variance() const final { return static_cast<double>(n_ * p_ * (1 - p_)); }

  std::optional<Relative> relative() const final {
    if (mean() < kNeedsOrigin) return std::nullopt;
    const long double origin = std::floor(n_ * p_);
    return Relative{origin, n_, std::make_shared<BinomialLaw>(n_, p_, origin)};
  }

 private:
  // The ends of the support were rounded to doubles, and may lie just beyond the true ones.
  long double successes(double k) const { return std::clamp(origin_ + k, 0.0L, n_); }

  double tail_within(Tail which, double k) const final {
    const long double a = successes(k) + 1;
    const long double b = std::max(1.0L, n_ + 1 - a);
    if (n_ < kNeedsOrigin || std::min(a, b) < kLargeShape)
      return beta_tail(other(which), static_cast<double>(a), static_cast<double>(b), p_, 1 - p_);
    // The smaller of the two products has the smaller rounding error.
    const long double excess = p_ < 0.5 ? p_ * (n_ + 1) - a : b - (1 - p_) * (n_ + 1);
    return large_beta_tail(other(which), static_cast<double>(a), static_cast<double>(b),
                           static_cast<double>(excess));
  }

  // It counts the rarer outcome, whose number a double holds best.
  double mass_within(double k) const final {
    if (variance() == 0) return 1;
    const long double rarer = p_ > 0.5 ? n_ - successes(k) : successes(k);
    return std::exp(log_binomial_mass(static_cast<double>(rarer), static_cast<double>(n_),
                                      std::min(p_, 1 - p_)));
  }

  long double n_;
  double p_;
  long double origin_;
};

class BernoulliLaw final : public BinomialLaw {
 public:
  explicit BernoulliLaw(Parameters given) : BinomialLaw(1, probability(given[0], "p")) {}
};

template LawFactory make_law<BinomialLaw>;
template LawFactory make_law<BernoulliLaw>;

}  // namespace randassay::stats
