#include "stats/checks/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <span>

#include <randassay/audit.hpp>
#include <randassay/detail/wording.hpp>

#include "stats/checks/checks.hpp"
#include "stats/checks/plots.hpp"
#include "stats/checks/summary.hpp"
#include "support/threads.hpp"

namespace randassay::stats {

// In the order of the report: the most specific findings first. CHECK(name) stands for the
// `CheckDefinition name_check()` that some file of this folder defines.
// clang-format off
#define RANDASSAY_FOR_EACH_CHECK(CHECK) \
  CHECK(non_finite) \
  CHECK(bounds) \
  CHECK(stuck) \
  CHECK(repeats) \
  CHECK(low_bits) \
  CHECK(residues) \
  CHECK(collisions) \
  CHECK(discrepancy) \
  CHECK(mean) \
  CHECK(variance) \
  CHECK(skewness) \
  CHECK(kurtosis) \
  CHECK(parameters) \
  CHECK(extremes) \
  CHECK(zeros) \
  CHECK(tails) \
  CHECK(intervals) \
  CHECK(ks) \
  CHECK(chi_square) \
  CHECK(too_even) \
  CHECK(correlation) \
  CHECK(magnitudes) \
  CHECK(pairs) \
  CHECK(drift)
// clang-format on

#define RANDASSAY_DECLARE(name) CheckDefinition name##_check();
RANDASSAY_FOR_EACH_CHECK(RANDASSAY_DECLARE)

namespace {

std::vector<CheckDefinition> all_checks() {
#define RANDASSAY_LIST(name) name##_check(),
  return {RANDASSAY_FOR_EACH_CHECK(RANDASSAY_LIST)};
}

struct Job {
  CheckDefinition definition;
  const Evidence* evidence;
  Check result;
};

// Notes what the allowance excused, so that a pass hides nothing that was seen.
void note_strict_failures(std::span<const Job> strict, double log_threshold, Report& report) {
  const auto worst =
      std::ranges::min_element(strict, {}, [](const Job& job) { return job.result.log_p; });
  if (worst == strict.end() || worst->result.log_p > log_threshold) return;
  report.notes.push_back("within the allowance for this type, but a failure under --strict: " +
                         worst->result.detail);
}

}  // namespace

void judge_sketch(const Sketch& sketch, const BinnedLaw& bins, const Allowance& allowance,
                  Sampling sampling, unsigned threads, Report& report) {
  Allowance exact = allowance;
  exact.strict = true;
  const Null null(bins, allowance);
  const Null strict_null(bins, exact);
  const Evidence evidence(sketch, null);
  const Evidence strict_evidence(sketch, strict_null);

  const unsigned excluded = (sampling == Sampling::independent ? kAlways : kIndependence) |
                            (sampling == Sampling::low_discrepancy ? kAlways : kLowDiscrepancy) |
                            (bins.law().discrete() ? kContinuous : kDiscrete);
  std::vector<Job> jobs;
  const auto add_jobs = [&](const Evidence& on, unsigned traits) {
    for (const CheckDefinition& check : all_checks()) {
      if ((check.traits & excluded) == 0 && (check.traits & traits) == traits)
        jobs.push_back({check, &on, {}});
    }
  };
  add_jobs(evidence, kAlways);
  const std::size_t judged = jobs.size();
  if (!allowance.strict) {
    add_jobs(strict_evidence, kAllowance);
    if (null.largest_allowance() * evidence.n() >= 1) add_jobs(strict_evidence, kCounts);
  }

  // After a short run, starting threads would cost more than the checks.
  std::atomic<std::size_t> next = 0;
  run_workers(sketch.n() < 1 << 20 ? 1 : worker_count(threads), [&](unsigned) {
    for (std::size_t i = next++; i < jobs.size(); i = next++)
      jobs[i].result = jobs[i].definition.run(*jobs[i].evidence);
  });

  const std::size_t earlier = report.checks.size();
  for (std::size_t i = 0; i < judged; ++i) report.checks.push_back(jobs[i].result);
  if (const auto summary = summarize(evidence)) report.facts.push_back(*summary);
  report.enough_data = sketch.n() >= kFewestToJudge;
  decide(report);
  if (const std::uint64_t watched = sketch.course().pairs[0];
      watched != 0 && watched < sketch.n()) {
    report.notes.push_back(fmt::format("the order checks saw {} values, in evenly spread windows",
                                       detail::with_commas(watched)));
  }
  const double log_threshold = report.checks[earlier].log_threshold;
  report.plots = plot_evidence(evidence, log_threshold);
  if (!report.passed()) return;

  if (!bins.law().discrete() && sketch.extreme(kLow) == sketch.extreme(kHigh)) {
    report.notes.emplace_back(
        "this type leaves the distribution one finite value at most, so the pass shows little");
  }
  note_strict_failures(std::span(jobs).subspan(judged), log_threshold, report);
  for (std::size_t i = 0; i < judged; ++i) {
    const Check& check = report.checks[earlier + i];
    if (jobs[i].definition.power == nullptr || check.verdict == Verdict::inconclusive) continue;
    for (const PowerClaim& claim : jobs[i].definition.power(evidence, check.log_threshold))
      report.power_claims.push_back(claim);
  }
}

}  // namespace randassay::stats
