// logistic(loc,scale), as in NumPy and SciPy.
#include <numbers>

#include "stats/laws/laws.hpp"

namespace randassay::stats {

class LogisticLaw final : public LocationScaleLaw {
 public:
  explicit LogisticLaw(Parameters given)
      : LocationScaleLaw(given[0], positive(given[1], "scale")) {}

  double mean() const override { return location(); }
  double variance() const override { return std::pow(scale() * std::numbers::pi, 2) / 3; }

 private:
  double standard_cdf(double z) const override { return 1 / (1 + std::exp(-z)); }
  double standard_quantile(double p) const override { return std::log(p / (1 - p)); }
};

template LawFactory make_law<LogisticLaw>;

}  // namespace randassay::stats
