// What scoring one number needs to know besides its law, as a plain struct that a kernel can take.
#pragma once

#include <randassay/law.hpp>
#include <randassay/type.hpp>

namespace randassay::stats {

// The values' type, and what a sampler is allowed in it. Integers count as doubles.
struct Precision {
  double epsilon;        // The spacing just above 1.
  double least_spacing;  // That of the subnormals.
  double overflow;       // Where rounding begins to give infinity.
  double exact_below;    // Each whole number below this is a value of its own.
  Roundoff roundoff;
  // The allowance is `spacings` of the type, the law's arithmetic error unless this is strict, and
  // the rounding that text gave the values.
  double spacings;
  bool strict;
  double absolute_rounding;
  double relative_rounding;
  double
      grid;  // The error in a discrete law's CDF that a uniform's grid and the tolerance explain.
  double tolerance;
  bool excludes_lowest;
  bool excludes_highest;
  bool is_moved = true;  // If not, loc is 0 and scale is 1.
};

struct Allowance;
Precision precision_of(Type type, const Allowance& allowance);

enum ScalarConstraint : int { kNotFinite, kOutsideSupport };

// A continuous law's own counters: its zeros by their chance, and then all its values.
inline constexpr int kZeroCounters = 64;
inline constexpr int kValuesCounter = kZeroCounters;

}  // namespace randassay::stats
