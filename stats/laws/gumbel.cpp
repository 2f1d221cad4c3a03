// gumbel(loc,scale): the law of maxima.
#include <numbers>

#include "stats/laws/laws.hpp"

namespace randassay::stats {

class GumbelLaw final : public LocationScaleLaw {
 public:
  explicit GumbelLaw(Parameters given) : LocationScaleLaw(given[0], positive(given[1], "scale")) {}

  double mean() const override { return location() + scale() * std::numbers::egamma; }
  double variance() const override { return std::pow(scale() * std::numbers::pi, 2) / 6; }

  // The standard draw is minus the logarithm of an exponential one.
  std::vector<Recipe> recipes() const override {
    return {
        {Recipe::fixed, {{Step::logarithm}, {Step::multiply, -scale()}, {Step::add, location()}}}};
  }

 private:
  double standard_cdf(double z) const override { return std::exp(-std::exp(-z)); }
  double standard_survival(double z) const override { return -std::expm1(-std::exp(-z)); }
  double standard_quantile(double p) const override { return -std::log(-std::log(p)); }
  double standard_upper_quantile(double p) const override { return -std::log(-std::log1p(-p)); }
};

template LawFactory make_law<GumbelLaw>;

}  // namespace randassay::stats
