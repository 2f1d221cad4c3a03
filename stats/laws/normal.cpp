// normal(mean,sd)
#include "stats/laws/laws.hpp"
#include "stats/numerics/tails.hpp"

namespace randassay::stats {

class NormalLaw final : public LocationScaleLaw {
 public:
  explicit NormalLaw(Parameters given) : LocationScaleLaw(given[0], positive(given[1], "sd")) {}

  double mean() const override { return location(); }
  double variance() const override { return scale() * scale(); }

 private:
  double standard_cdf(double z) const override { return normal_cdf(z); }
  double standard_quantile(double p) const override { return normal_quantile(p); }
};

template LawFactory make_law<NormalLaw>;

}  // namespace randassay::stats
