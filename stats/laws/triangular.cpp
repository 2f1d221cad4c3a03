// triangular(lo,mode,hi), as in NumPy. SciPy's triang(c,loc,scale) has its mode at loc + c * scale.
#include "stats/laws/laws.hpp"

namespace randassay::stats {

class TriangularLaw final : public Law {
 public:
  explicit TriangularLaw(Parameters given)
      : rising_{given[0], given[1], given[2]}, falling_{-given[2], -given[1], -given[0]} {
    if (given[0] >= given[2]) throw ArgumentError("lo must be below hi");
    if (given[1] < given[0] || given[1] > given[2])
      throw ArgumentError("mode must lie between lo and hi");
    if (std::isinf(rising_.width())) throw ArgumentError("hi - lo must be a finite double");
  }

  double cdf(double x) const override { return rising_.cdf(x); }
  double survival(double x) const override { return falling_.cdf(-x); }
  double quantile(double p) const override { return rising_.quantile(p); }
  double upper_quantile(double p) const override { return 0 - falling_.quantile(p); }
  double mean() const override { return rising_.lo / 3 + rising_.mode / 3 + rising_.hi / 3; }
  double variance() const override {
    const double peak = rising_.peak();
    return rising_.width() * rising_.width() * (1 - peak * (1 - peak)) / 18;
  }

  // In lo + sqrt(u (hi - lo) (mode - lo)) the ends are rounded, and so is each step on the way.
  double arithmetic_error(double /*x*/, Roundoff roundoff) const override {
    return roundoff.output *
           (std::max(std::abs(rising_.lo), std::abs(rising_.hi)) + 4 * rising_.width());
  }

 private:
  struct Triangle {
    double width() const { return hi - lo; }
    double peak() const { return (mode - lo) / width(); }  // The CDF at the mode.

    double cdf(double x) const {
      if (x <= lo || x >= hi) return x <= lo ? 0 : 1;
      if (x <= mode) return (x - lo) / width() * ((x - lo) / (mode - lo));
      return peak() + (x - mode) / width() * (1 + (hi - x) / (hi - mode));
    }
    double quantile(double p) const {
      if (p <= peak()) return lo + width() * std::sqrt(p * peak());
      return mode + width() * (p - peak()) / (1 + std::sqrt((1 - p) / (1 - peak())));
    }

    double lo;
    double mode;
    double hi;
  };

  Triangle rising_;
  Triangle falling_;  // That of -X.
};

template LawFactory make_law<TriangularLaw>;

}  // namespace randassay::stats
