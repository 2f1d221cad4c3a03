// What the built-in laws share. A law is a class with a constructor from Parameters, which throws
// Error for any that are out of range. Its file instantiates make_law, and the table in
// families.cpp names that.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>

#include <randassay/distribution.hpp>
#include <randassay/error.hpp>

#include "stats/laws/factory.hpp"
#include "stats/laws/recipe.hpp"
#include "stats/laws/special.hpp"

namespace randassay::stats {

template <class L>
std::shared_ptr<const Model> make_law(Parameters given) {
  return std::make_shared<L>(given);
}

// The largest Poisson mean, and the most trials or successes.
inline constexpr double kLargestCount = 1e18;
// Counts this large are described by their distance from an origin: see Law::relative().
inline constexpr double kNeedsOrigin = 0x1p50;

// These return x, or throw an Error that names it.
double positive(double x, const char* name);
double probability(double x, const char* name);
long double whole(long double x, const char* name);
double whole_shift(double loc);

// In location + scale * z, each of the three is rounded, and so is the product. Besides, z has an
// absolute error. A GPU's fast logarithm and sine are good to 2^-21, an angle is rounded by up to
// 2^-22, and Box-Muller multiplies both by a radius that averages under 1 + |z|: within 16
// roundoffs of a float.
double location_scale_error(double x, double location, double scale, Roundoff roundoff);

// The relative error of a power that is computed as exp(exponent): the exponent is rounded a few
// times on the way.
inline double power_error(double exponent, Roundoff roundoff) {
  return roundoff.work * (16 + 4 * std::min(std::abs(exponent), 1e3));
}

// Below this, a gamma of scale 1 may come out as 0. Up to shape 1 a sampler takes a power of a
// uniform or an exponential, which may underflow, and is 0 where their grid is.
inline double gamma_floor(double shape, Roundoff roundoff) {
  return (shape <= 1 ? std::pow(16 * roundoff.work, 1 / shape) : 0) + roundoff.underflow;
}

// A law that is a standard one, shifted and scaled.
class LocationScaleLaw : public Law, public HasRecipes {
 public:
  LocationScaleLaw(double location, double scale) : location_(location), scale_(scale) {}

  double cdf(double x) const final { return standard_cdf(standardized(x)); }
  double survival(double x) const final { return standard_survival(standardized(x)); }
  double quantile(double p) const final { return from_standard(standard_quantile(p)); }
  double upper_quantile(double p) const final { return from_standard(standard_upper_quantile(p)); }
  double arithmetic_error(double x, Roundoff roundoff) const override {
    return location_scale_error(x, location_, scale_, roundoff);
  }
  std::vector<Recipe> recipes() const override {
    return {{Recipe::fixed, {{Step::multiply, scale_}, {Step::add, location_}}}};
  }

 protected:
  double location() const { return location_; }
  double scale() const { return scale_; }

 private:
  // Near the end of the doubles, a difference or a product can overflow where the result does not.
  double standardized(double x) const {
    return std::isinf(x - location_) ? (x / 2 - location_ / 2) / scale_ * 2
                                     : (x - location_) / scale_;
  }
  double from_standard(double z) const {
    return std::isinf(scale_ * z) ? std::fma(scale_, z, location_) : location_ + scale_ * z;
  }

  virtual double standard_cdf(double z) const = 0;
  virtual double standard_quantile(double p) const = 0;
  // A symmetric law needs neither of these.
  virtual double standard_survival(double z) const { return standard_cdf(-z); }
  virtual double standard_upper_quantile(double p) const { return -standard_quantile(p); }

  double location_;
  double scale_;
};

// A law whose two tails come from one function.
class TailLaw : public Law {
 public:
  double cdf(double x) const final { return tail(Tail::lower, x); }
  double survival(double x) const final { return tail(Tail::upper, x); }

 private:
  virtual double tail(Tail which, double x) const = 0;
};

// A law on the whole numbers from first to last.
class CountLaw : public TailLaw {
 public:
  CountLaw(double first, double last) : first_(first), last_(last) {}

  bool discrete() const final { return true; }
  bool smooth() const override { return true; }
  double quantile(double p) const override { return p > 0 ? Law::quantile(p) : first_; }
  double upper_quantile(double p) const override { return p > 0 ? Law::upper_quantile(p) : last_; }
  double mass(double k) const final { return k < first_ || k > last_ ? 0 : mass_within(k); }

 private:
  double tail(Tail which, double x) const final {
    if (x < first_) return which == Tail::lower ? 0 : 1;
    if (x >= last_) return which == Tail::lower ? 1 : 0;
    return tail_within(which, std::floor(x));
  }

  // For first <= k < last, and for first <= k <= last.
  virtual double tail_within(Tail which, double k) const = 0;
  virtual double mass_within(double k) const = 0;

  double first_;
  double last_;
};

inline Tail other(Tail tail) { return tail == Tail::lower ? Tail::upper : Tail::lower; }

}  // namespace randassay::stats
