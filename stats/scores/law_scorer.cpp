#include "stats/scores/law_scorer.hpp"

#include <algorithm>
#include <cmath>

#include "stats/scores/scalar_scorer.hpp"
#include "stats/scores/value.hpp"

namespace randassay::stats {
namespace {

using scalar::Tails;

// A Law, with the members that score_value() asks for.
template <bool kIsDiscrete>
class AnyLaw {
 public:
  static constexpr bool kDiscrete = kIsDiscrete;

  explicit AnyLaw(const Law& law)
      : law_(law), lowest_(law.quantile(0)), highest_(law.upper_quantile(0)) {}

  double lowest() const { return lowest_; }
  double highest() const { return highest_; }
  double error(double x, Roundoff roundoff) const { return law_.arithmetic_error(x, roundoff); }

  Tails at(double x) const {
    const Split to = split(x);
    if (!kDiscrete) return {to.below, to.above, 0};
    const Split from = split(x - 1);
    const double mass = mass_between(from, to);
    return {from.below, to.above, mass > 0 || !std::isfinite(x) ? mass : law_.mass(x)};
  }

  Tails around(double x, double reach) const {
    const Split from = split(x - reach);
    const Split to = split(x + reach);
    return {(from.below + to.below) / 2, (from.above + to.above) / 2,
            std::max(0.0, mass_between(from, to)) / (2 * reach)};
  }

 private:
  Split split(double x) const {
    if (!std::isfinite(x)) return x < 0 ? Split{0, 1} : Split{1, 0};
    const double below = law_.cdf(x);
    return {below, below < 0.999 ? 1 - below : law_.survival(x)};
  }

  const Law& law_;
  double lowest_;
  double highest_;
};

class LawScorer final : public ScalarScorer {
 public:
  explicit LawScorer(const ScoringRequest& request)
      : ScalarScorer(request), distribution_(request.distribution) {}

  std::size_t cost(std::size_t /*draw_size*/) const override { return 16; }

  void score(const Draws& draws, const Sink& sink) const override {
    std::vector<long double> numbers = distribution_.exact_parameters();
    std::shared_ptr<const Model> made;
    const auto* law = static_cast<const Law*>(&distribution_.model());
    const bool discrete = distribution_.is_discrete();
    Count unspread = 0;
    for (std::size_t i = 0; i < draws.count; ++i) {
      if (read_arguments(draws, i, numbers) && !remake(numbers, made, law)) return sink.refuse(i);
      const auto score_under = [&](const auto& any_law) {
        return scalar::score_value(any_law, draws.value(i), draws.loc.at(i), draws.scale.at(i),
                                   sink.spread(i), precision_);
      };
      const scalar::Outcome outcome =
          law->discrete() ? score_under(AnyLaw<true>(*law)) : score_under(AnyLaw<false>(*law));
      if (!discrete && draws.value(i) == 0) record_zero(outcome.chance, precision_, sink);
      unspread += outcome.unspread ? 1 : 0;
      if (Score score; scalar::record(outcome, i, sink, score))
        count_in_bands(draws, i, score, sink);
    }
    sink.count_unspread(unspread);
    if (!discrete) sink.count(kValuesCounter, draws.count);
  }

 private:
  void count_in_bands(const Draws& draws, std::size_t i, const Score& score,
                      const Sink& sink) const {
    constexpr int kLoc = Draws::kMostArguments;
    for (int k = 0; k < kLoc + 2; ++k) {
      if (tables_[k] < 0) continue;
      const Operand& operand =
          k < kLoc ? draws.arguments[k] : (k == kLoc ? draws.loc : draws.scale);
      sink.count_in_table(tables_[k], band_of(static_cast<float>(operand.stored_at(i))), score);
    }
  }

  // False if they are those of the draw before.
  bool read_arguments(const Draws& draws, std::size_t draw,
                      std::vector<long double>& numbers) const {
    bool changed = false;
    for (std::size_t i = 0; i < distribution_.arguments().size(); ++i) {
      if (!draws.arguments[i].varies) continue;
      const double number = draws.arguments[i].at(draw);
      changed = changed || number != numbers[i];
      numbers[i] = number;
    }
    return changed;
  }

  // False if the family has no law for those numbers.
  bool remake(const std::vector<long double>& numbers, std::shared_ptr<const Model>& made,
              const Law*& law) const {
    const Family& family = *distribution_.family();
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const auto number = static_cast<double>(numbers[i]);
      const bool may_be_infinite = family.parameters[i].kind == Parameter::bound;
      if (may_be_infinite ? std::isnan(number) : !std::isfinite(number)) return false;
    }
    try {
      made = family.make({numbers});
    } catch (const Error&) {
      return false;
    }
    // The cast is slow, and a family's laws are nearly always of one class.
    const Model* first = &distribution_.model();
    const Model* own = made.get();
    law = own != nullptr && typeid(*own) == typeid(*first) ? static_cast<const Law*>(own)
                                                           : dynamic_cast<const Law*>(own);
    return law != nullptr;
  }

  Distribution distribution_;
};

}  // namespace

std::unique_ptr<Scorer> make_law_scorer(const ScoringRequest& request) {
  return std::make_unique<LawScorer>(request);
}

}  // namespace randassay::stats
