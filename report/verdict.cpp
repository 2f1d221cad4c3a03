// The one place where verdicts are made.
#include <fmt/format.h>

#include <algorithm>

#include <randassay/detail/wording.hpp>
#include <randassay/report.hpp>

namespace randassay {
namespace {

void decide_checks(std::vector<Check>& checks, double alpha) {
  double total = 0;
  for (const Check& check : checks) total += check.weight;
  for (Check& check : checks) {
    // A check of weight 0, like any of an exact report, fails only for the impossible.
    check.log_threshold =
        check.weight > 0 ? std::log(alpha) + std::log(check.weight / total) : -HUGE_VAL;
    if (check.verdict == Verdict::inconclusive) continue;
    if (std::isnan(check.log_p))
      throw Error(fmt::format("the {} check has no p-value; this is a bug", check.name));
    const bool fails = check.log_p <= check.log_threshold;
    check.accepted = check.accepted && fails;
    check.verdict = fails && !check.accepted ? Verdict::fail : Verdict::pass;
  }
}

}  // namespace

std::string PowerClaim::sentence() const {
  std::string text = defect;
  if (size) {
    const bool is_count = *size >= 10 && *size == std::floor(*size);
    text += " " + (is_count ? detail::with_commas(*size) : fmt::format("{:.2g}", *size));
  }
  if (!unit.empty()) text += unit == "%" ? unit : " " + unit;
  return scope.empty() ? text : text + " " + scope;
}

void decide(Report& report) {
  // Each check of a report with cells repeats a cell, whose own run had its share of alpha.
  if (report.cells.empty()) decide_checks(report.checks, report.alpha);
  const auto any_cell = [&](Verdict verdict) {
    return std::ranges::count(report.cells, verdict, &Cell::verdict) > 0;
  };
  const bool complete =
      report.enough_data && !report.interrupted && !any_cell(Verdict::inconclusive);
  report.verdict = complete ? Verdict::pass : Verdict::inconclusive;
  if (any_cell(Verdict::fail) || std::ranges::count(report.checks, Verdict::fail, &Check::verdict))
    report.verdict = Verdict::fail;

  if (!report.passed() || std::ranges::any_of(report.checks, &Check::accepted))
    report.power_claims.clear();
  report.power.clear();
  for (const PowerClaim& claim : report.power_claims) report.power.push_back(claim.sentence());
}

}  // namespace randassay
