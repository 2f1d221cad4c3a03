// A user's own CDF, for a function that takes many points at once, as one in another language does.
#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <randassay/distribution.hpp>

namespace randassay {

struct CdfFunctions {
  // Writes a probability for each of `count` points to `out`. `columns` holds the points, and after
  // them `count` values of each of a family's parameters in turn. Any thread may call it.
  using Function = std::function<void(const double* columns, std::size_t count, double* out)>;

  Function cdf;            // P(X <= x)
  Function survival = {};  // P(X > x), if it is more accurate than 1 - cdf.
  // The functions are called between these ends only.
  double lo = -HUGE_VAL;
  double hi = HUGE_VAL;
  // Whether the law is on the whole numbers from lo to hi.
  bool discrete = false;
};

Distribution FromCdf(std::string name, CdfFunctions functions);

// For add_family(). Where parameters vary, the CDF is called for a block of values at a time. It
// gives NaN for parameters that are out of range.
Family family_from_cdf(std::string name, const std::vector<std::string>& parameters,
                       CdfFunctions functions);

}  // namespace randassay
