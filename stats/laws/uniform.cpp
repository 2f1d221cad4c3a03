// uniform(a,b)
#include "stats/laws/laws.hpp"

namespace randassay::stats {

class UniformLaw final : public Law, public HasRecipes {
 public:
  explicit UniformLaw(Parameters given) : a_(given[0]), b_(given[1]), width_(b_ - a_) {
    if (a_ >= b_) throw ArgumentError("a must be below b");
    if (std::isinf(width_)) throw ArgumentError("b - a must be a finite double");
  }

  double cdf(double x) const override { return std::clamp((x - a_) / width_, 0.0, 1.0); }
  double survival(double x) const override { return std::clamp((b_ - x) / width_, 0.0, 1.0); }
  double quantile(double p) const override { return a_ + p * width_; }
  double upper_quantile(double p) const override { return b_ - p * width_; }
  double mean() const override { return a_ + width_ / 2; }
  double variance() const override { return width_ * width_ / 12; }

  // In a + (b - a) u, the ends are rounded, and so are the width and the product; u itself may lie
  // on a grid of the output's precision, which includes its ends.
  double arithmetic_error(double /*x*/, Roundoff roundoff) const override {
    return roundoff.output * std::max(std::abs(a_), std::abs(b_)) + 3 * roundoff.output * width_;
  }

  // a + (b - a) u, b + (a - b) u, and about 0, (u - 1/2) (b - a).
  std::vector<Recipe> recipes() const override {
    std::vector<Recipe> all = {{Recipe::uniform, {{Step::multiply, b_, a_}, {Step::add, a_}}},
                               {Recipe::uniform, {{Step::multiply, a_, b_}, {Step::add, b_}}}};
    if (a_ == -b_) all.push_back({Recipe::uniform, {{Step::add, -0.5}, {Step::multiply, b_, a_}}});
    return all;
  }

 private:
  double a_;
  double b_;
  double width_;
};

template LawFactory make_law<UniformLaw>;

}  // namespace randassay::stats
