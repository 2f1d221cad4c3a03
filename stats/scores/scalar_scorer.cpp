#include "stats/scores/scalar_scorer.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "stats/scores/law_scorer.hpp"
#include "stats/values/format.hpp"

namespace randassay::stats {
namespace {

Precision precision_of(Type type, const Allowance& allowance) {
  const Format format(is_floating(type) ? type : Type::f64);
  // No double lies half way between two others, so a double's interval reaches its neighbours.
  const bool is_double = format.type() == Type::f64;
  const double widening = is_double ? 2 : 1;
  const Bounds bounds = allowance.bounds;
  return {.epsilon = widening * format.spacing(1),
          .least_spacing = widening * format.value(1),
          .overflow = std::min(format.overflow(), DBL_MAX),
          .exact_below = std::ldexp(2, format.fraction_bits()),
          .roundoff = format.roundoff(),
          .spacings = allowance.strict ? (is_double ? 0.5 : 0) : 1.5,
          .strict = allowance.strict,
          .absolute_rounding = allowance.absolute_rounding,
          .relative_rounding = allowance.relative_rounding,
          .grid = (allowance.strict ? 0 : 0x1p-23) + allowance.tolerance,
          .excludes_lowest = bounds == Bounds::open || bounds == Bounds::open_closed,
          .excludes_highest = bounds == Bounds::open || bounds == Bounds::closed_open};
}

}  // namespace

ScalarScorer::ScalarScorer(const ScoringRequest& request)
    : precision_(precision_of(request.type, request.allowance)),
      plan_{
          request.distribution.name(),
          "a value's score is its place in its own law, F(x)",
          {{"non_finite", "NaN or infinite", "no NaN, and no infinity that the law does not reach"},
           {"bounds", "outside the support", "every finite value is within the support"}}} {
  const Distribution& distribution = request.distribution;
  const auto add_table = [&](int operand, const Argument& argument, const std::string& name) {
    if (!argument.is_array() && !request.is_one_of_many) return;
    banding_.operands[banding_.tables++] = operand;
    plan_.tables.push_back({"bands", name});
    plan_.name += " " + name;
  };
  const std::vector<std::string> names = distribution.parameter_names();
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Argument& argument = distribution.arguments()[i];
    add_table(
        static_cast<int>(i), argument,
        argument.is_reciprocal() ? distribution.family()->parameters[i].reciprocal : names[i]);
  }
  if (distribution.loc().number() != 0) add_table(Banding::kLoc, distribution.loc(), "loc");
  if (distribution.scale().number() != 1) add_table(Banding::kScale, distribution.scale(), "scale");
}

std::unique_ptr<Scorer> make_scalar_scorer(const ScoringRequest& request) {
  return make_law_scorer(request);
}

}  // namespace randassay::stats
