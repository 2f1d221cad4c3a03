#include "stats/scores/formulas/formula_scorer.hpp"

#include <algorithm>
#include <string_view>

#include "stats/scores/formulas/one_at_a_time.hpp"
#include "stats/scores/scalar_scorer.hpp"

namespace randassay::stats {
namespace {

struct Row {
  std::string_view family;
  const char* term_of;  // Null if it has no likelihood score.
};

template <class Formula>
constexpr const char* term_of() {
  if constexpr (scalar::kHasTerm<Formula>) return Formula::kTermOf;
  return nullptr;
}

#define RANDASSAY_ROW(family, Formula) {#family, term_of<scalar::Formula>()},
constexpr Row kRows[] = {RANDASSAY_FOR_EACH_FORMULA(RANDASSAY_ROW)};

class FormulaScorer final : public ScalarScorer {
 public:
  FormulaScorer(const ScoringRequest& request, int formula)
      : ScalarScorer(request), on_gpu_(request.wants_gpu), task_{formula, precision_, {}} {
    std::copy_n(tables_.begin(), kMostFormulaArguments, task_.tables);
    std::copy(tables_.end() - 2, tables_.end(), task_.tables + kMostFormulaArguments);
    if (const char* parameter = kRows[formula].term_of)
      plan_.likelihoods.push_back({"parameters", parameter});
  }

  bool on_gpu() const override { return on_gpu_; }
  void score(const Draws& draws, const Sink& sink) const override {
    (on_gpu_ ? score_on_device : score_in_vectors)(task_, draws, sink);
  }

 private:
  bool on_gpu_;
  FormulaTask task_;
};

}  // namespace

std::unique_ptr<Scorer> make_formula_scorer(const ScoringRequest& request) {
  const Family* family = request.distribution.family();
  const Row* row = std::ranges::find(kRows, family != nullptr ? family->name : "", &Row::family);
  if (row == std::end(kRows)) return nullptr;
  return std::make_unique<FormulaScorer>(request, static_cast<int>(row - kRows));
}

}  // namespace randassay::stats
