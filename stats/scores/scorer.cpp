#include "stats/scores/scorer.hpp"

#include <fmt/format.h>

#include "stats/laws/arguments.hpp"
#include "stats/scores/scalar_scorer.hpp"

namespace randassay::stats {

std::string Scorer::describe(int /*constraint*/, const Distribution& law, const View& draw,
                             std::size_t at) const {
  const long double x = numbers_of(draw.subview(at, 1))[0];
  std::string value = fmt::format("{:.0f}", x);
  if (draw.type() == Type::f64) {
    value = fmt::to_string(static_cast<double>(x));
  } else if (is_floating(draw.type())) {
    value = fmt::to_string(static_cast<float>(x));
  }
  return fmt::format("is {}, under {:.100}", value, law.to_string());
}

bool needs_scores(const Distribution& distribution) {
  const auto* scorable = dynamic_cast<const Scorable*>(&distribution.model());
  return distribution.varies() || (scorable != nullptr && !scorable->prefers_bins());
}

std::unique_ptr<Scorer> make_scorer(const ScoringRequest& request) {
  const Distribution& distribution = request.distribution;
  const auto refusal = [&](const std::string& why) {
    return ArgumentError(fmt::format("{:.200} {}", distribution.to_string(), why));
  };
  if (distribution.arguments().size() > Draws::kMostArguments)
    throw refusal("has over 8 parameters, which is too many for them to vary");
  if (!is_floating(request.type) && !distribution.is_discrete())
    throw refusal(fmt::format("is continuous, and {} values are integers", name_of(request.type)));
  if (const auto* scorable = dynamic_cast<const Scorable*>(&distribution.model()))
    return scorable->scorer(request);
  if (dynamic_cast<const Law*>(&distribution.model()) == nullptr)
    throw refusal("must be the law of all batches, and cannot be that of one");
  return make_scalar_scorer(request);
}

}  // namespace randassay::stats
