// Controls for laws with a parameter for each value.
//
// Stochastic rounding adds random bits to the part of a number that is to be dropped, and rounds up
// if that carries. Whether it did is a Bernoulli draw whose p is the remainder.
#include <algorithm>
#include <cmath>

#include "generators/flawed/draw.hpp"

namespace randassay::generators::flawed {
namespace {

double carries(const Draw& draw, double noise) { return draw.parameter(0) + noise >= 1 ? 1 : 0; }

double rounding_on_few_bits(const Draw& draw) {
  const int bits = std::min(draw.variant, 52);
  return carries(draw, std::ldexp(static_cast<double>(draw.word() >> (64 - bits)), -bits));
}

double rounding_on_misplaced_bits(const Draw& draw) {
  return carries(draw, std::ldexp(draw.uniform(), -std::min(draw.variant, 52)));
}

double one_band(const Draw& draw) {
  const double sd = draw.parameter(1);
  return draw.parameter(0) + sd * (draw.normal() + (sd >= 8 && sd < 16 ? 0.012 : 0));
}

}  // namespace

std::vector<Control> varying_controls() {
  constexpr std::string_view kRemainders = "bernoulli([0.002,0.1,0.3,0.55,0.7,0.9])";
  return {
      {"rounding_few_bits", "stochastic rounding on --variant random bits", kRemainders,
       rounding_on_few_bits, 8},
      {"rounding_misplaced_bits", "stochastic rounding with its bits --variant places too low",
       kRemainders, rounding_on_misplaced_bits, 1},
      {"one_band", "a mean off by 0.012 sd, only where sd is from 8 to 16",
       "normal(0,[0.1,0.3,1,3,10,30,100,300])", one_band},
  };
}

}  // namespace randassay::generators::flawed
