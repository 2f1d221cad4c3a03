// Integrates a density that is known only by its values.
//
// From each anchor (a finite end, 0, or a landmark) a ray of cells runs to either side, with widths
// in proportion to the distance. So it sees every scale, and 64 cells to an octave search for
// narrow peaks. A cell that errs by more than 1e-11 of the smaller tail there is cut at all its
// nodes, which loses no point that was seen. What doubles cannot reach, next to a singularity or
// towards infinity, is continued as a power of the distance.
//
// Boost.Math's rules give one integral, from one point at a time. This needs the whole CDF, from
// few calls.
#pragma once

#include <vector>

#include <randassay/density.hpp>

#include "stats/laws/density/cell.hpp"

namespace randassay::stats::density {

// Between `cut` and `end`, the share of the mass that is left falls as a power of the distance from
// the anchor. The end is the anchor itself, or infinite.
struct PowerEnd {
  double anchor;
  double cut;
  double end;
  double power = 1;  // Positive for either kind of end.
  long double mass = 0;
};

struct Integral {
  std::vector<Cell> cells;  // In order.
  std::vector<PowerEnd> ends;
  long double total = 0;
};

// Throws ArgumentError, with the x, unless it is a density and the error is within about 1e-8.
Integral integrate(const DensityAt& density, double lo, double hi,
                   const std::vector<double>& landmarks);

}  // namespace randassay::stats::density
