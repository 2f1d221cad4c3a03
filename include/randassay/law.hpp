// The mathematics behind a Distribution. Derive from Law to add one of your own.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include <randassay/shape.hpp>

namespace randassay {

// The precision that a sampler works with. A roundoff is half the spacing just above 1.
struct Roundoff {
  double output;     // Of the type that it returns.
  double work;       // Of the type that it computes in: float for the 16-bit types.
  double underflow;  // Below this, that type may give 0.
};

// What one draw is, be it a number or an array such as a permutation. Any thread may use it.
class Model {
 public:
  virtual ~Model() = default;

  // The last axes of the values, which one draw fills. Empty for a number.
  virtual Shape draw_shape() const { return {}; }
  // Whether all values are whole numbers.
  virtual bool discrete() const { return false; }
};

// The law of one number. Each tail is computed in its own right, so that it keeps its relative
// accuracy where the other is near 1.
class Law : public Model {
 public:
  virtual double cdf(double x) const = 0;       // P(X <= x), for any x
  virtual double survival(double x) const = 0;  // P(X > x), for any x

  // The same at `count` points, for a law that is faster so. An audit asks for thousands at once.
  virtual void cdf_at(const double* x, std::size_t count, double* out) const;
  virtual void survival_at(const double* x, std::size_t count, double* out) const;

  // The first x where cdf reaches p, and where survival falls to p. At 0 they give the ends of the
  // support. By default they are found by search, and the ends are infinite.
  virtual double quantile(double p) const;
  virtual double upper_quantile(double p) const;

  // NaN where there is none. By default they are integrated numerically.
  virtual double mean() const;
  virtual double variance() const;

  // P(X = k), for a discrete law. By default it is the CDF's step at k.
  virtual double mass(double k) const;
  // Whether neighbouring values are about equally likely. A table of weights need not be.
  virtual bool smooth() const { return !discrete(); }

  // The most that ordinary arithmetic moves a draw at x before its last rounding. By default 0.
  virtual double arithmetic_error(double x, Roundoff roundoff) const;

  // Doubles cannot tell whole numbers apart beyond 2^53. A law that reaches so far also describes
  // its values by their distance from an origin. A long double holds any 64-bit integer.
  struct Relative {
    long double origin;
    long double last;                // The largest value, or infinity.
    std::shared_ptr<const Law> law;  // Of X - origin.
  };
  virtual std::optional<Relative> relative() const { return std::nullopt; }
};

}  // namespace randassay
