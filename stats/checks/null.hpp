// The null hypothesis: independent draws from a law, each off by no more than ordinary arithmetic
// explains. So every probability is an interval, and a check uses the end nearer to what it saw.
// docs/checks.md derives the allowances.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include <randassay/options.hpp>

#include "stats/checks/binned_law.hpp"

namespace randassay::stats {

struct Allowance {
  bool strict = false;
  double tolerance = 0;
  Bounds bounds = Bounds::closed;
  // Half a step of the rounding that the values met after they were made, as in text.
  double absolute_rounding = 0;
  double relative_rounding = 0;

  double rounding_at(double x) const {
    return std::max(absolute_rounding, relative_rounding * std::abs(x));
  }
};

// A point between two values: the ideal probability on each side, and how far the probability
// below may fall or rise.
struct Edge {
  Split ideal;
  double fall;
  double rise;
};

struct Probability {
  double least;
  double ideal;
  double most;

  Probability operator+(const Probability& other) const;
};

inline Probability between(const Edge& from, const Edge& to) {
  const double ideal = std::max(0.0, mass_between(from.ideal, to.ideal));
  return {std::max(0.0, ideal - from.rise - to.fall), ideal,
          std::min(1.0, ideal + from.fall + to.rise)};
}

// The smallest and the largest value that may occur, infinite where there is no bound.
struct Limits {
  double low;
  double high;
};

Limits limits_of(const BinnedLaw& bins, const Allowance& allowance);

class Null {
 public:
  Null(const BinnedLaw& bins, const Allowance& allowance);

  const BinnedLaw& bins() const { return bins_; }
  const Allowance& allowance() const { return allowance_; }

  // The error in any one probability that a uniform's grid and the tolerance explain.
  double slack() const { return 2 * (grid_ + allowance_.tolerance); }

  // The most that the probability below any edge may be off.
  double largest_allowance() const;

  const Edge& edge(int i) const { return edges_[i]; }
  // Of the bins from `from` up to, but without, `to`.
  Probability between(int from, int to) const { return stats::between(edges_[from], edges_[to]); }

  // Of the values below an ordinal, of those from it on, and of that one value.
  Probability below(std::int64_t ordinal) const;
  Probability from(std::int64_t ordinal) const;
  Probability at(std::int64_t ordinal) const;

  // Upper bounds on the probability of any one value of a bin, and of two draws being equal.
  double likeliest_value(int bin) const;
  double collision() const;

 private:
  double displacement(double before, double after) const;
  Edge edge_below(std::int64_t ordinal) const;
  Edge with_grid(const Split& ideal, double fall, double rise) const;

  const BinnedLaw& bins_;
  Allowance allowance_;
  Roundoff roundoff_;
  double grid_;
  std::vector<Edge> edges_;
  std::vector<double> densities_;  // By bin.
  // By edge: the widest stretch of ideal draws that can come out as one value there.
  std::vector<double> widths_;
};

}  // namespace randassay::stats
