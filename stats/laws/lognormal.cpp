// lognormal(mu,sigma): the exponential of normal(mu,sigma).
#include "stats/laws/laws.hpp"

namespace randassay::stats {

class LogNormalLaw final : public Law, public HasRecipes {
 public:
  explicit LogNormalLaw(Parameters given)
      : normal_(Normal(given[0], positive(given[1], "sigma"))) {}

  double cdf(double x) const override { return x > 0 ? normal().cdf(std::log(x)) : 0; }
  double survival(double x) const override { return x > 0 ? normal().survival(std::log(x)) : 1; }
  double quantile(double p) const override { return std::exp(normal().quantile(p)); }
  double upper_quantile(double p) const override { return std::exp(normal().upper_quantile(p)); }
  double mean() const override { return std::exp(normal().mean() + normal().variance() / 2); }
  double variance() const override { return std::expm1(normal().variance()) * mean() * mean(); }

  // The exponent has the normal's error and its own rounding; a fast exp multiplies it by log2(e)
  // and rounds again. All become relative errors. GPUs document two units for exp itself.
  double arithmetic_error(double x, Roundoff roundoff) const override {
    if (x <= 0) return 0;
    const double exponent = std::log(x);
    return x * (normal().arithmetic_error(exponent, roundoff) +
                (roundoff.output + 2 * roundoff.work) * std::abs(exponent) + 4 * roundoff.work);
  }

  std::vector<Recipe> recipes() const override {
    std::vector<Recipe> all = recipes_of(normal());
    for (Recipe& recipe : all) recipe.steps.push_back({Step::exponential});
    return all;
  }

 private:
  const Law& normal() const { return normal_.law(); }

  Distribution normal_;
};

template LawFactory make_law<LogNormalLaw>;

}  // namespace randassay::stats
