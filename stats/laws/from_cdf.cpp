// A user's own continuous law.
#include <fmt/format.h>

#include <utility>

#include "stats/laws/laws.hpp"

namespace randassay {
namespace {

// Beyond this, formulas overflow although their answer is plain.
constexpr double kFar = 1e100;
// A CDF that levels off this near to 0 or 1, as a numerical integral may, is stretched to reach it.
constexpr double kMostShortfall = 1e-6;

class CdfLaw final : public Law {
 public:
  CdfLaw(std::function<double(double)> cdf, double lo, double hi)
      : cdf_(std::move(cdf)), lo_(lo), hi_(hi) {
    if (!(lo < hi)) throw ArgumentError("the lower end of a CDF's support must be below the upper");
    start_ = limit_at(lo, hi, 0);
    rise_ = limit_at(hi, lo, 1) - start_;
    median_ = Law::quantile(0.5);
    spread_ = Law::upper_quantile(0.25) - Law::quantile(0.25);
    if (!(std::isfinite(spread_) && spread_ > 0)) {
      throw ArgumentError(
          fmt::format("the CDF passes both quartiles at x = {:g}; it must rise continuously from 0 "
                      "to 1, and a discrete law takes FromPmf",
                      median_));
    }
  }

  double cdf(double x) const override {
    if (x <= lo_ || x >= hi_) return x <= lo_ ? 0 : 1;
    return std::clamp((as_given(x) - start_) / rise_, 0.0, 1.0);
  }
  double survival(double x) const override { return 1 - cdf(x); }
  double quantile(double p) const override { return p > 0 ? Law::quantile(p) : lo_; }
  double upper_quantile(double p) const override { return p > 0 ? Law::upper_quantile(p) : hi_; }

  // Its sampler is unknown, and gets what one of a location and a scale would.
  double arithmetic_error(double x, Roundoff roundoff) const override {
    return stats::location_scale_error(x, median_, spread_, roundoff);
  }

 private:
  double as_given(double x) const {
    const double p = cdf_(x);
    if (std::isnan(p) && std::abs(x) > kFar) return x < 0 ? 0 : 1;
    if (!(p >= -1e-9 && p <= 1 + 1e-9))
      throw ArgumentError(
          fmt::format("the CDF is {} at x = {}; it must lie between 0 and 1", p, x));
    return std::clamp(p, 0.0, 1.0);
  }

  // The CDF's limit at one end of the support, where `due` is due. A steep CDF, such as x^0.001,
  // is far from its limit at the last double; it differs from a faulty one in that it still moves.
  double limit_at(double end, double other_end, double due) const {
    const double outermost =
        std::isinf(end) ? std::copysign(kFar, end) : std::nextafter(end, other_end);
    const double inner = std::isinf(end) ? outermost / 1e10 : end + 1024 * (outermost - end);
    if (inner <= lo_ || inner >= hi_) return due;
    const double reached = cdf_(outermost);
    const double shortfall = std::abs(due - reached);
    const bool levels_off = std::abs(due - cdf_(inner)) <= shortfall * (1 + 1e-6);
    if (!levels_off || reached < 0 || reached > 1) return due;
    if (shortfall <= kMostShortfall) return reached;
    throw ArgumentError(fmt::format("the CDF {} at {:.9g}, at x = {:g}; it must rise from 0 to 1",
                                    due == 0 ? "starts" : "ends", reached,
                                    std::isinf(end) ? outermost : end));
  }

  std::function<double(double)> cdf_;
  double lo_;
  double hi_;
  double start_ = 0;
  double rise_ = 1;
  double median_;
  double spread_;
};

}  // namespace

Distribution FromCdf(std::string name, std::function<double(double)> cdf, double lo, double hi) {
  return {std::move(name), std::make_shared<CdfLaw>(std::move(cdf), lo, hi)};
}

}  // namespace randassay
