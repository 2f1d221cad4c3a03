// Magnitudes that depend on each other at any distance, as where two calls or rows share the radius
// of Box and Muller's method and not its angle. Their values then have no correlation.
//
// The series is whether a value of the head lies in either tail of the law. It is folded and
// searched as the scores are for `lags`.
#include <numeric>
#include <vector>

#include "stats/checks/order/common.hpp"
#include "stats/checks/order/fold_search.hpp"
#include "stats/order/tail_bits.hpp"

namespace randassay::stats {
namespace {

constexpr const char* kName = "magnitude_lags";
constexpr const char* kSubject = "the magnitudes (in the law's tails or not) of values";
constexpr std::uint64_t kFewestValues = 4096;

// A share of ones, as the law of a series.
Marginal law_of_share(double share) {
  ScoreWeights weights;
  weights[0] = 1 - share;
  weights[1] = share;
  return Marginal(weights);
}

double share_in_tails(const Evidence& evidence, const ScoreWeights& weights) {
  const ScoreWeights tails = weights.by_tail(evidence.sketch().order()->head.cuts());
  return 1 - tails[0] / tails.total();
}

SeriesLaws laws_of(const Evidence& evidence, double share_seen) {
  return {law_of_share(share_seen),
          law_of_share(share_in_tails(evidence, ScoreWeights::ideal(evidence.bins()))),
          Unevenness(evidence)};
}

class FoldedMagnitudes {
 public:
  explicit FoldedMagnitudes(const Evidence& evidence)
      : evidence_(evidence), n_(head_size(evidence)) {
    add_fold(0);
    share_ = static_cast<double>(std::reduce(folds_.cells(0).begin(), folds_.cells(0).end())) /
             static_cast<double>(n_);
  }

  bool varies() const { return share_ > 0 && share_ < 1; }
  FoldSearch search(bool with_both) {
    if (with_both && folds_.cells(1).empty()) add_fold(1);
    return {folds_, n_, laws_of(evidence_, share_), workers_for(evidence_), with_both};
  }

 private:
  void add_fold(int fold) {
    static_assert(Head::kMarked / kFoldModuli[0] < UINT8_MAX);
    const Head& head = evidence_.sketch().order()->head;
    folds_.add_cells(fold, fold_either(head.marks(kInLowerTail), head.marks(kInUpperTail), n_,
                                       kFoldModuli[fold], workers_for(evidence_)));
  }

  const Evidence& evidence_;
  std::uint64_t n_;
  Folds folds_;
  double share_ = 0;
};

Check check_magnitude_lags(const Evidence& evidence) {
  if (auto lack = lack_of_data(evidence, kName, kFewestValues)) return *lack;
  const ScoreWeights tails =
      ScoreWeights::ideal(evidence.bins()).by_tail(evidence.sketch().order()->head.cuts());
  if (tails[-1] <= 0 || tails[0] <= 0 || tails[1] <= 0)
    return {kName, 0, 0, "not needed: the law has too few values to have magnitudes"};
  FoldedMagnitudes magnitudes(evidence);
  if (!magnitudes.varies()) return unjudged(kName, "the magnitudes do not vary enough");
  const Check first = magnitudes.search(false).check(kName, kSubject, 1);
  return first.log_p == 0 ? first : magnitudes.search(true).check(kName, kSubject, 1);
}

Claims power_of_magnitude_lags(const Evidence& evidence, double log_threshold) {
  const ScoreWeights seen = ScoreWeights::seen(evidence);
  const ScoreWeights tails = seen.by_tail(evidence.sketch().order()->head.cuts());
  if (tails[-1] <= 0 || tails[0] <= 0 || tails[1] <= 0) return {};
  const std::optional<double> correlation = FoldSearch::correlation_caught(
      head_size(evidence), laws_of(evidence, share_in_tails(evidence, seen)), log_threshold);
  if (!correlation) return {};
  return {{kName, "two halves whose tail events have a correlation of", correlation, "",
           scope_of_head(evidence)}};
}

Plot plot_magnitude_lags(const Evidence& evidence, const Check& check) {
  return FoldedMagnitudes(evidence).search(true).plot(
      check, "The correlation of whether values lie in the law's tails.", 1);
}

}  // namespace

CheckDefinition magnitude_lags_check() {
  return {.run = check_magnitude_lags,
          .traits = kIndependence,
          .power = power_of_magnitude_lags,
          .plot = plot_magnitude_lags};
}

}  // namespace randassay::stats
