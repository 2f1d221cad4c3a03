// binomial(n,p), and bernoulli(p), which is binomial(1,p).
#include "stats/laws/laws.hpp"
#include "stats/numerics/tails.hpp"

namespace randassay::stats {

class BinomialLaw : public CountLaw {
 public:
  explicit BinomialLaw(Parameters given)
      : BinomialLaw(whole(given[0], "n"), probability(given[1], "p")) {}
  BinomialLaw(double n, double p) : CountLaw(p == 1 ? n : 0, p == 0 ? 0 : n), n_(n), p_(p) {}

  double mean() const final { return n_ * p_; }
  double variance() const final { return n_ * p_ * (1 - p_); }

 private:
  double tail_within(Tail which, double k) const final {
    return beta_tail(other(which), k + 1, n_ - k, p_, 1 - p_);
  }
  double mass_within(double k) const final {
    return variance() == 0 ? 1 : std::exp(log_binomial_mass(k, n_, p_));
  }

  double n_;
  double p_;
};

class BernoulliLaw final : public BinomialLaw {
 public:
  explicit BernoulliLaw(Parameters given) : BinomialLaw(1, probability(given[0], "p")) {}
};

template LawFactory make_law<BinomialLaw>;
template LawFactory make_law<BernoulliLaw>;

}  // namespace randassay::stats
