// truncated_normal(mean,sd,lo,hi): normal(mean,sd), given that it lies between lo and hi.
#include "stats/laws/laws.hpp"
#include "stats/numerics/tails.hpp"

namespace randassay::stats {

class TruncatedNormalLaw final : public TailLaw, public HasRecipes {
 public:
  explicit TruncatedNormalLaw(Parameters given)
      : mean_(given[0]), sd_(positive(given[1], "sd")), lo_(given[2]), hi_(given[3]) {
    if (std::isinf(mean_) || std::isinf(sd_)) throw ArgumentError("only lo and hi may be infinite");
    if (lo_ >= hi_) throw ArgumentError("lo must be below hi");
    direction_ = lo_ - mean_ < mean_ - hi_ ? -1 : 1;
    log_near_ = log_beyond(direction_ > 0 ? lo_ : hi_);
    log_far_ = log_beyond(direction_ > 0 ? hi_ : lo_);
    if (!(log_far_ < log_near_ - 1e-9))
      throw ArgumentError("lo and hi are too close to tell apart");
  }

  double quantile(double p) const override { return p > 0 ? Law::quantile(p) : lo_; }
  double upper_quantile(double p) const override { return p > 0 ? Law::upper_quantile(p) : hi_; }
  double arithmetic_error(double x, Roundoff roundoff) const override {
    return location_scale_error(x, mean_, sd_, roundoff);
  }
  std::vector<Recipe> recipes() const override {
    return {{Recipe::shaped, {{Step::multiply, sd_}, {Step::add, mean_}}}};
  }

 private:
  // Tails are taken on the interval's side of the mean, as logarithms, so it may lie far out.
  double log_beyond(double x) const { return log_normal_survival(direction_ * (x - mean_) / sd_); }

  double tail(Tail which, double x) const override {
    const double log_here = log_beyond(std::clamp(x, lo_, hi_));
    const double whole = std::expm1(log_far_ - log_near_);
    if ((which == Tail::lower) == (direction_ > 0))
      return std::expm1(log_here - log_near_) / whole + 0;
    return log_here == log_far_
               ? 0
               : std::exp(log_here - log_near_) * std::expm1(log_far_ - log_here) / whole;
  }

  double mean_;
  double sd_;
  double lo_;
  double hi_;
  double direction_;
  double log_near_;
  double log_far_;
};

template LawFactory make_law<TruncatedNormalLaw>;

}  // namespace randassay::stats
