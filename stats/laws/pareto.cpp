// pareto(shape,scale): P(X > x) = (scale / x)^shape from x = scale on, as in SciPy, PyTorch and
// JAX. NumPy's starts at 0, and is pareto(shape,loc=-1).
#include "stats/laws/laws.hpp"

namespace randassay::stats {

class ParetoLaw final : public Law, public HasRecipes {
 public:
  explicit ParetoLaw(Parameters given)
      : shape_(positive(given[0], "shape")), scale_(positive(given[1], "scale")) {}

  double cdf(double x) const override { return -std::expm1(-shape_ * exponent(x)); }
  double survival(double x) const override { return std::exp(-shape_ * exponent(x)); }
  double quantile(double p) const override { return scale_ * std::exp(-std::log1p(-p) / shape_); }
  double upper_quantile(double p) const override { return scale_ * std::pow(p, -1 / shape_); }
  double mean() const override { return shape_ > 1 ? scale_ * shape_ / (shape_ - 1) : INFINITY; }
  double variance() const override {
    return shape_ > 2 ? mean() * mean() / (shape_ * (shape_ - 2)) : INFINITY;
  }

  // A draw is the exponential of an exponential draw, whose error becomes a relative one.
  double arithmetic_error(double x, Roundoff roundoff) const override {
    const double power = std::min(exponent(x), 1e3);
    return std::max(x, scale_) * (location_scale_error(power, 0, 1 / shape_, roundoff) +
                                  2 * roundoff.output + power_error(power, roundoff));
  }

  std::vector<Recipe> recipes() const override {
    return {{Recipe::fixed,
             {{Step::multiply, 1 / shape_}, {Step::exponential}, {Step::multiply, scale_}}}};
  }

 private:
  // log(x / scale), or 0 below the support.
  double exponent(double x) const {
    if (x <= scale_) return 0;
    const double excess = (x - scale_) / scale_;
    return std::isinf(excess) ? std::log(x) - std::log(scale_) : std::log1p(excess);
  }

  double shape_;
  double scale_;
};

template LawFactory make_law<ParetoLaw>;

}  // namespace randassay::stats
