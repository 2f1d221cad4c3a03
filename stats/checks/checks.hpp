// What a check of the audit is. Each file of checks says what it tests and what carries its
// p-value, and table.cpp lists them all.
#pragma once

#include <string>
#include <vector>

#include "stats/checks/evidence.hpp"

namespace randassay::stats {

// When a check applies, as flags.
enum Traits : unsigned {
  kAlways = 0,
  kIndependence = 1,  // It holds only for independent draws, so not for quasi-random ones.
  kAllowance = 2,     // It can find under --strict what it passes by default.
  kContinuous = 4,
  kDiscrete = 8,
  kLowDiscrepancy = 16,
  kCounts = 32,  // As kAllowance, if the allowance can move a count by one value or more.
  kValues = 64,  // It is about the values as they are stored, and does not apply to their scores.
  kMake = 128,   // It compares counts with the null's probabilities, which depend on the make.
  kStatedResolution = 256,  // It applies only under Options::resolution.
  kBinDensity = 512,        // It rests on Null::likeliest_value().
};

using Claims = std::vector<PowerClaim>;

struct CheckDefinition {
  Check (*run)(const Evidence&);
  unsigned traits = kAlways;
  // What it catches 99 times in 100, if it fails at a p-value of exp(log_threshold). May be null.
  Claims (*power)(const Evidence&, double log_threshold) = nullptr;
  // A picture of its failure, if the plots of plots.hpp do not show that. May be null.
  Plot (*plot)(const Evidence&, const Check& failed) = nullptr;
};

// The normal deviate, and the exponent, that leave 1 in 100.
inline constexpr double kPowerDeviate = 2.33;
inline constexpr double kPowerExponent = 4.61;

}  // namespace randassay::stats
