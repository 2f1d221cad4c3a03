#include "stats/diagnosis/least_squares.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace randassay::stats {
namespace {

using Vector = std::vector<double>;

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

class Search {
 public:
  Search(Unknowns& unknowns, const Residuals& residuals)
      : unknowns_(unknowns), residuals_(residuals), here_(residuals(unknowns)) {}

  double sum() const { return here_.empty() ? HUGE_VAL : dot(here_, here_); }

  // False once there is little more to gain.
  bool advance() {
    const double before = sum();
    const Vector a = slopes(0);
    const Vector b = unknowns_.size() == 2 ? slopes(1) : Vector(a.size());
    // With one unknown, the second equation is 1 * 0 = 0.
    const double aa = dot(a, a);
    const double bb = unknowns_.size() == 2 ? dot(b, b) : 1;
    const double ab = dot(a, b) * (1 - 1e-9);
    const double determinant = aa * bb - ab * ab;
    if (!(determinant > 0)) return false;
    std::array move = {(ab * dot(b, here_) - bb * dot(a, here_)) / determinant,
                       (ab * dot(a, here_) - aa * dot(b, here_)) / determinant};
    for (std::size_t i = 0; i < unknowns_.size(); ++i)
      unknowns_[i].error = std::sqrt((i == 0 ? bb : aa) / determinant);
    if (-move[0] * dot(a, here_) - move[1] * dot(b, here_) < 0.01) return false;
    for (int attempt = 0; attempt < 10 && !try_move(move); ++attempt) {
      for (double& each : move) each /= attempt < 3 ? 2 : 8;
    }
    return before - sum() > 0.01 + 1e-3 * before;
  }

  // Rounding may have stopped a whole unknown one short.
  void try_neighbours() {
    for (std::size_t i = 0; i < unknowns_.size(); ++i) {
      for (const double direction : {-1, 1}) {
        std::array<double, 2> move{};
        move[i] = direction;
        for (int steps = 0; unknowns_[i].is_whole && steps < 4 && try_move(move);) ++steps;
      }
    }
  }

 private:
  Unknowns moved(const std::array<double, 2>& move) const {
    Unknowns all = unknowns_;
    for (std::size_t i = 0; i < all.size(); ++i)
      all[i].value += all[i].is_whole ? std::round(move[i]) : move[i];
    return all;
  }

  bool try_move(const std::array<double, 2>& move) {
    const Unknowns there = moved(move);
    Vector found = residuals_(there);
    if (found.empty() || !(dot(found, found) < sum())) return false;
    unknowns_ = there;
    here_ = std::move(found);
    return true;
  }

  // A difference quotient, over a step that moves the residuals a little.
  Vector slopes(std::size_t i) {
    Unknown& unknown = unknowns_[i];
    const double aim = std::max(0.3, 1e-3 * std::sqrt(sum()));
    for (int attempt = 0; attempt < 8; ++attempt) {
      if (unknown.is_whole)
        unknown.step = std::copysign(std::ceil(std::abs(unknown.step)), unknown.step);
      std::array<double, 2> move{};
      move[i] = unknown.step;
      Vector change = residuals_(moved(move));
      if (change.empty()) {
        unknown.step /= attempt == 0 ? -1 : -4;
        continue;
      }
      std::ranges::transform(change, here_, change.begin(), std::minus());
      const double size = std::sqrt(dot(change, change));
      const bool is_least = unknown.is_whole && std::abs(unknown.step) == 1;
      if (size > aim / 10 && (size < 10 * aim || is_least)) {
        for (double& each : change) each /= unknown.step;
        return change;
      }
      unknown.step *= std::clamp(aim / size, 1e-4, 100.0);
    }
    return Vector(here_.size());
  }

  Unknowns& unknowns_;
  const Residuals& residuals_;
  Vector here_;
};

}  // namespace

double minimise(Unknowns& unknowns, const Residuals& residuals) {
  Search search(unknowns, residuals);
  if (!std::isfinite(search.sum())) return HUGE_VAL;
  for (int steps = 0; steps < 25 && search.advance();) ++steps;
  search.try_neighbours();
  return search.sum();
}

}  // namespace randassay::stats
