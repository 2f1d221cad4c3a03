// A density on one interval, as the polynomial through 17 of its values.
#pragma once

#include <array>

namespace randassay::stats::density {

struct Cell {
  static constexpr int kNodes = 17;

  // Chebyshev's points, ends included, moved to multiples of 1/256 of the width. So they are
  // doubles even in a cell that is only 256 doubles wide.
  double node(int j) const;
  // Sets what follows from the values.
  void integrate();
  // The share of the mass that lies below a point, as a Chebyshev series over the cell. It is
  // linear if the polynomial is a poor fit.
  std::array<double, kNodes + 1> share_series() const;

  double from;
  double to;
  std::array<double, kNodes> values = {};
  // A long double holds any product of a width and a density.
  long double mass = 0;
  long double error = 0;  // An estimate, from the last coefficients.
};

}  // namespace randassay::stats::density
