#include "stats/laws/density/cell.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

namespace randassay::stats::density {
namespace {

constexpr int kNodes = Cell::kNodes;
constexpr std::array<double, kNodes> kPlaces = {0,   2,   10,  22,  37,  57,  79,  103, 128,
                                                153, 177, 199, 219, 234, 246, 254, 256};

using Series = Eigen::Matrix<double, kNodes, 1>;

// The Chebyshev coefficients of the values over their largest, which must be above 0.
Series coefficients_of(const Cell& cell, double largest) {
  static const Eigen::Matrix<double, kNodes, kNodes> from_values = [] {
    Eigen::MatrixXd at_nodes(kNodes, kNodes);
    for (int j = 0; j < kNodes; ++j) {
      for (int k = 0; k < kNodes; ++k)
        at_nodes(j, k) = std::cos(k * std::acos(kPlaces[j] / 128 - 1));
    }
    return at_nodes.inverse().eval();
  }();
  return from_values.lazyProduct((Series::Map(cell.values.data()) / largest).eval());
}

}  // namespace

double Cell::node(int j) const {
  return j + 1 == kNodes ? to : from + (to - from) / 256 * kPlaces[j];
}

void Cell::integrate() {
  const double largest = std::ranges::max(values);
  if (largest == 0) return;
  const Series c = coefficients_of(*this, largest);
  double mean = 0;
  for (int k = 0; k < kNodes; k += 2) mean += c[k] / (1 - k * k);
  const long double area = static_cast<long double>(largest) * (to - from);
  mass = area * std::max(mean, 0.0);
  error = area * c.tail<3>().cwiseAbs().sum();
}

// The first coefficient is doubled, as Clenshaw's recurrence takes it.
std::array<double, kNodes + 1> Cell::share_series() const {
  if (!(error < 1e-3 * mass)) return {1, 0.5};
  Series c = coefficients_of(*this, std::ranges::max(values));
  c[0] *= 2;
  std::array<double, kNodes + 1> series{};
  double whole = 0;
  for (int k = 1; k <= kNodes; ++k) {
    series[k] = (c[k - 1] - (k + 1 < kNodes ? c[k + 1] : 0)) / (2 * k);
    series[0] += k % 2 == 1 ? 2 * series[k] : -2 * series[k];
    whole += k % 2 == 1 ? 2 * series[k] : 0;
  }
  for (double& coefficient : series) coefficient /= whole;
  return series;
}

}  // namespace randassay::stats::density
