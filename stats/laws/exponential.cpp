// exponential(rate)
#include "stats/laws/laws.hpp"

namespace randassay::stats {

class ExponentialLaw final : public LocationScaleLaw {
 public:
  explicit ExponentialLaw(Parameters given) : LocationScaleLaw(0, 1 / positive(given[0], "rate")) {
    if (std::isinf(scale())) throw ArgumentError("1 / rate must be a finite double");
  }

  double mean() const override { return scale(); }
  double variance() const override { return scale() * scale(); }

 private:
  double standard_cdf(double z) const override { return z > 0 ? -std::expm1(-z) : 0; }
  double standard_survival(double z) const override { return z > 0 ? std::exp(-z) : 1; }
  double standard_quantile(double p) const override { return -std::log1p(-p); }
  double standard_upper_quantile(double p) const override { return -std::log(p); }
};

template LawFactory make_law<ExponentialLaw>;

}  // namespace randassay::stats
