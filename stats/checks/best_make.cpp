#include "stats/checks/best_make.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace randassay::stats {
namespace {

// A make fits well if the run would pass at this alpha.
constexpr double kFitsWell = 0.1;
// A make fails by far if it would at this share of alpha, however few checks shared that.
constexpr double kByFar = 1e-6;
// Chance seldom takes a count's divergence beyond this.
constexpr double kUsualDivergence = 4;

// How a make fits a few counts. There may be hundreds of makes, and this rules out nearly all.
struct Fit {
  double misfit = 0;
  // `intervals`, `ks` or `extremes`, which compare these counts among others, gives this or less.
  double log_p = 0;
};

// Bins at even steps through the values, and the one before and the two after each.
std::vector<int> bins_to_probe(const Evidence& evidence) {
  const int size = evidence.bins().size();
  const int steps = evidence.n() < 1e4 ? 6 : 32;
  std::vector<int> bins;
  for (int step = 0; step <= steps; ++step) {
    const int bin = evidence.bin_of_rank(evidence.n() * step / steps);
    const int first = std::max(bin - 1, bins.empty() ? 0 : bins.back() + 1);
    for (int near = first; near <= std::min(bin + 2, size - 1); ++near) bins.push_back(near);
  }
  return bins;
}

class Search {
 public:
  Search(const Evidence& evidence, std::vector<CheckDefinition> checks, double log_p, double alpha)
      : evidence_(evidence),
        checks_(std::move(checks)),
        probes_(bins_to_probe(evidence)),
        lowest_(evidence.bin_of_rank(1)),
        highest_(evidence.bin_of_rank(evidence.n())),
        to_beat_(std::max(log_p, std::log(alpha) + std::log(kByFar))),
        failing_(log_p < to_beat_) {}

  double to_beat() const { return to_beat_; }
  const Make* best() const { return best_; }
  bool all_fail_by_far() const { return failing_; }

  // It ends early if the make is ruled out and its misfit is above `nearest`.
  Fit probe(const Make& make, double nearest) const {
    const BinnedLaw& bins = evidence_.bins();
    const EdgeRule rule(bins, evidence_.null().allowance(), make);
    const double n = evidence_.n();
    const double log_intervals = std::log(128.0 * bins.size());  // Two sides, at up to 64 scales.
    const double log_extremes = std::log(8.0);
    Fit fit;
    // These two hold the tails that no value reached.
    for (const auto& [from, to] : {std::pair(0, lowest_), {highest_ + 1, bins.size()}}) {
      const double least = between(rule.edge_at(from), rule.edge_at(to)).least;
      const bool has_extreme = from != to && evidence_.sketch().extreme(kLow).has_value();
      if (has_extreme) fit.log_p = std::min(fit.log_p, log_extremes + n * std::log1p(-least));
    }
    int last = -2;
    Edge upper{};
    for (const int bin : probes_) {
      const Edge lower = std::exchange(last, bin) == bin - 1 ? upper : rule.edge_at(bin);
      upper = rule.edge_at(bin + 1);
      const Discrepancy within{evidence_.count(bin, bin + 1), n, between(lower, upper)};
      const Discrepancy below{evidence_.count(0, bin + 1), n, between(rule.edge_at(0), upper)};
      for (const Discrepancy& found : {within, below}) {
        if (!found.may_exceed(kUsualDivergence)) continue;
        // What a make cannot give at all must not hide how well the rest fits.
        const double divergence = std::min(found.divergence(), 50 * (found.seen + 1) + n / 100);
        fit.misfit += std::max(0.0, divergence - kUsualDivergence);
      }
      if (within.may_exceed(log_intervals))
        fit.log_p = std::min(fit.log_p, log_intervals - within.divergence());
      const double gap = below.seen / n - below.nearest();
      fit.log_p = std::min(fit.log_p, std::log(2.0) - 2 * n * gap * gap);
      if (fit.log_p <= to_beat_ && fit.misfit > nearest) break;
    }
    return fit;
  }

  // Runs the checks, until one shows that the make is not the best so far.
  void consider(const Make& make) {
    const Null null(evidence_.bins(), evidence_.null().allowance(), make);
    const Evidence evidence(evidence_.sketch(), null);
    double least = 0;
    for (CheckDefinition& check : checks_) {
      least = std::min(least, check.run(evidence).log_p);
      if (least > to_beat_) continue;
      std::swap(check, checks_[0]);  // The next make is likely to fail there too.
      return;
    }
    to_beat_ = least;
    best_ = &make;
    failing_ = false;
  }

 private:
  const Evidence& evidence_;
  std::vector<CheckDefinition> checks_;
  std::vector<int> probes_;
  int lowest_;  // The first and the last bin that have values.
  int highest_;
  double to_beat_;  // The log_p of the best make so far, or where makes fail by far.
  bool failing_;
  const Make* best_ = nullptr;
};

}  // namespace

std::optional<Make> better_make(const Evidence& evidence, std::vector<CheckDefinition> checks,
                                const std::vector<Check>& results, double alpha) {
  const double fits_well = std::log(std::max(kFitsWell, alpha) / checks.size());
  const auto worst = std::ranges::min_element(results, {}, &Check::log_p);
  if (worst->log_p > fits_well || evidence.n() == 0) return std::nullopt;
  std::swap(checks[worst - results.begin()], checks[0]);
  Search search(evidence, std::move(checks), worst->log_p, alpha);

  const std::vector<Make> makes =
      sound_makes(evidence.bins(), evidence.null().allowance().resolution);
  // Another make must be clearly nearer than the first, or a gross defect would pick one at random.
  double least_misfit = 0.8 * search.probe(makes[0], HUGE_VAL).misfit - kUsualDivergence;
  const Make* nearest = nullptr;
  std::vector<std::pair<Fit, const Make*>> doubtful;
  for (std::size_t i = 1; i < makes.size() && search.to_beat() <= fits_well; ++i) {
    const Fit fit = search.probe(makes[i], least_misfit);
    if (fit.misfit < least_misfit) {
      least_misfit = 0.8 * fit.misfit - kUsualDivergence;
      nearest = &makes[i];
    }
    if (fit.log_p <= search.to_beat()) continue;
    if (fit.misfit < kUsualDivergence) {
      search.consider(makes[i]);
    } else {
      doubtful.emplace_back(fit, &makes[i]);
    }
  }
  std::ranges::stable_sort(doubtful, {}, [](const auto& each) { return each.first.misfit; });
  for (const auto& [fit, make] : doubtful) {
    if (search.to_beat() <= fits_well && fit.log_p > search.to_beat()) search.consider(*make);
  }
  const Make* chosen = search.all_fail_by_far() ? nearest : search.best();
  return chosen != nullptr ? std::optional(*chosen) : std::nullopt;
}

}  // namespace randassay::stats
