// A user's own continuous law.
#include <utility>

#include "stats/laws/laws.hpp"

namespace randassay {
namespace {

class CdfLaw final : public Law {
 public:
  CdfLaw(std::function<double(double)> cdf, double lo, double hi)
      : cdf_(std::move(cdf)), lo_(lo), hi_(hi) {
    if (!(lo < hi)) throw ArgumentError("the lower end of a CDF's support must be below the upper");
    median_ = Law::quantile(0.5);
    spread_ = Law::upper_quantile(0.25) - Law::quantile(0.25);
    if (!(std::isfinite(spread_) && spread_ > 0)) {
      throw ArgumentError(
          "a CDF must rise continuously from 0 to 1; for a discrete law use FromPmf");
    }
  }

  double cdf(double x) const override {
    if (x <= lo_ || x >= hi_) return x <= lo_ ? 0 : 1;
    const double p = cdf_(x);
    // Formulas overflow at the ends of the doubles, where the answer is plain.
    if (std::isnan(p) && std::abs(x) > 1e100) return x < 0 ? 0 : 1;
    if (!(p >= -1e-9 && p <= 1 + 1e-9)) {
      throw ArgumentError("the CDF is " + std::to_string(p) + " at " + std::to_string(x) +
                          "; it must lie between 0 and 1");
    }
    return std::clamp(p, 0.0, 1.0);
  }
  double survival(double x) const override { return 1 - cdf(x); }
  double quantile(double p) const override { return p > 0 ? Law::quantile(p) : lo_; }
  double upper_quantile(double p) const override { return p > 0 ? Law::upper_quantile(p) : hi_; }

  // Its sampler is unknown, and gets what one of a location and a scale would.
  double arithmetic_error(double x, Roundoff roundoff) const override {
    return stats::location_scale_error(x, median_, spread_, roundoff);
  }

 private:
  std::function<double(double)> cdf_;
  double lo_;
  double hi_;
  double median_;
  double spread_;
};

}  // namespace

Distribution FromCdf(std::string name, std::function<double(double)> cdf, double lo, double hi) {
  return {std::move(name), std::make_shared<CdfLaw>(std::move(cdf), lo, hi)};
}

}  // namespace randassay
