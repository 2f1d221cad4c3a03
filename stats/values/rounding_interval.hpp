// The real numbers that one value of an element type stands for.
#pragma once

#include <algorithm>
#include <cmath>

#include <randassay/type.hpp>

#include "stats/values/format.hpp"

namespace randassay::stats {

struct RoundingInterval {
  double lower;
  double upper;
};

// A double's interval reaches its neighbours, since the points halfway to them are not doubles.
inline RoundingInterval rounding_interval(double x, Type type) {
  const double magnitude = std::abs(x);
  double inner = magnitude - 0.5;
  double outer = magnitude + 0.5;
  if (is_floating(type)) {
    const Format format(type);
    inner = std::isinf(x) ? format.overflow()
                          : magnitude - format.spacing(std::nextafter(magnitude, 0.0)) / 2;
    outer = std::isinf(x) ? magnitude : magnitude + format.spacing(magnitude) / 2;
  }
  inner = std::min(inner, std::nextafter(magnitude, -HUGE_VAL));
  outer = std::max(outer, std::nextafter(magnitude, HUGE_VAL));
  return x < 0 ? RoundingInterval{-outer, -inner} : RoundingInterval{inner, outer};
}

}  // namespace randassay::stats
