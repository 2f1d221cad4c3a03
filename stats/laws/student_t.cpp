// student_t(df)
#include "stats/laws/laws.hpp"

namespace randassay::stats {

class StudentLaw final : public Law {
 public:
  explicit StudentLaw(Parameters given) : df_(positive(given[0], "df")) {}

  double cdf(double x) const override { return x < 0 ? beyond(x) : 1 - beyond(x); }
  double survival(double x) const override { return cdf(-x); }
  double quantile(double p) const override { return p == 0.5 ? 0 : Law::quantile(p); }
  double mean() const override { return df_ > 1 ? 0 : NAN; }
  double variance() const override {
    return df_ > 2 ? df_ / (df_ - 2) : (df_ > 1 ? INFINITY : NAN);
  }

  // A normal's error, and that of the gamma that divides it.
  double arithmetic_error(double x, Roundoff roundoff) const override {
    return location_scale_error(x, 0, 1, roundoff) +
           std::abs(x) * power_error(std::log1p(std::abs(x)), roundoff);
  }

 private:
  double beyond(double x) const {
    const double a = df_ / 2;
    const double ratio = std::abs(x) / std::sqrt(df_);
    if (ratio > 1e100) {  // Its square would overflow, and the series' first term is exact.
      return std::exp(log_gamma(a + 0.5) - log_gamma(a + 1) - log_gamma(0.5) -
                      df_ * (std::log(std::abs(x)) - std::log(df_) / 2)) /
             2;
    }
    const double square = ratio * ratio;
    return beta_tail(Tail::lower, a, 0.5, 1 / (1 + square), square / (1 + square)) / 2;
  }

  double df_;
};

template LawFactory make_law<StudentLaw>;

}  // namespace randassay::stats
