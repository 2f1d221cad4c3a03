// gamma(shape,scale), and chi_squared(df), which is gamma(df / 2, 2).
#include "stats/laws/laws.hpp"

namespace randassay::stats {

class GammaLaw : public TailLaw, public HasRecipes {
 public:
  explicit GammaLaw(Parameters given)
      : GammaLaw(positive(given[0], "shape"), positive(given[1], "scale")) {}
  GammaLaw(double shape, double scale) : shape_(shape), scale_(scale) {}

  double quantile(double p) const final { return p > 0 ? Law::quantile(p) : 0; }
  double mean() const final { return shape_ * scale_; }
  double variance() const final { return shape_ * scale_ * scale_; }

  // Below shape 1 a sampler takes a power of a uniform or an exponential.
  double arithmetic_error(double x, Roundoff roundoff) const final {
    x = std::max(x, 0.0);
    const double exponent = shape_ < 1 ? std::log(x / scale_) : 0;
    return x * (3 * roundoff.output + power_error(exponent, roundoff)) +
           scale_ * gamma_floor(shape_, roundoff);
  }

  std::vector<Recipe> recipes() const final {
    return {{Recipe::shaped, {{Step::multiply, scale_}}}};
  }

 private:
  double tail(Tail which, double x) const final { return gamma_tail(which, shape_, x / scale_); }

  double shape_;
  double scale_;
};

class ChiSquaredLaw final : public GammaLaw {
 public:
  explicit ChiSquaredLaw(Parameters given) : GammaLaw(positive(given[0], "df") / 2, 2) {}
};

template LawFactory make_law<GammaLaw>;
template LawFactory make_law<ChiSquaredLaw>;

}  // namespace randassay::stats
