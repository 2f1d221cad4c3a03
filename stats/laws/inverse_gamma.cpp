// inverse_gamma(shape,scale): scale over a gamma(shape,1), as SciPy's invgamma. PyTorch calls this
// scale the rate.
#include "stats/laws/laws.hpp"

namespace randassay::stats {

class InverseGammaLaw final : public TailLaw, public HasRecipes {
 public:
  explicit InverseGammaLaw(Parameters given)
      : shape_(positive(given[0], "shape")), scale_(positive(given[1], "scale")) {}

  double quantile(double p) const override { return p > 0 ? Law::quantile(p) : 0; }
  double mean() const override { return shape_ > 1 ? scale_ / (shape_ - 1) : INFINITY; }
  double variance() const override {
    return shape_ > 2 ? mean() * mean() / (shape_ - 2) : INFINITY;
  }

  // The gamma's relative error, until near 0 its reciprocal is any that is of the same order.
  double arithmetic_error(double x, Roundoff roundoff) const override {
    x = std::max(x, 0.0);
    const double exponent = shape_ < 1 ? std::log(x / scale_) : 0;
    return x * (4 * roundoff.output + power_error(exponent, roundoff) +
                std::min(gamma_floor(shape_, roundoff) * x / scale_, 0.5));
  }

  std::vector<Recipe> recipes() const override {
    return {{Recipe::combined, {{Step::multiply, scale_}}}};
  }

 private:
  double tail(Tail which, double x) const override {
    return gamma_tail(other(which), shape_, x > 0 ? scale_ / x : INFINITY);
  }

  double shape_;
  double scale_;
};

template LawFactory make_law<InverseGammaLaw>;

}  // namespace randassay::stats
