#include "stats/diagnosis/retrial.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "stats/checks/figures.hpp"

namespace randassay::stats {
namespace {

// A check passes with ease above this p-value. A true cause is then refused about once in 300.
const double kLogEase = std::log(1e-3);

bool has(const Names& names, std::string_view name) { return std::ranges::count(names, name) != 0; }

bool is_set(const Rounding& rounding) { return rounding.absolute > 0 || rounding.relative > 0; }

}  // namespace

// The evidence under one hypothesis. Each check is run when it is first asked for.
class Retrial::Trial {
 public:
  Trial(const Retrial& retrial, const Hypothesis& hypothesis)
      : checks_(retrial.checks_),
        bins_(hypothesis.law ? std::optional(retrial.stated_.for_law(*hypothesis.law))
                             : std::nullopt),
        null_(null_for(retrial, hypothesis)),
        evidence_(retrial.evidence_, null_ ? *null_ : retrial.evidence_.null()) {
    for (const auto& [bin, count] : hypothesis.removed) evidence_.remove(bin, count);
  }

  bool passes(std::string_view name) const {
    const auto check = std::ranges::find(checks_, name, &NamedCheck::name);
    if (check == checks_.end()) return true;
    const auto [known, is_new] = passed_.try_emplace(check->name);
    if (is_new) known->second = check->run(evidence_).log_p > kLogEase;
    return known->second;
  }

 private:
  std::optional<Null> null_for(const Retrial& retrial, const Hypothesis& hypothesis) const {
    const Null& first = retrial.evidence_.null();
    Allowance allowance = first.allowance();
    const std::optional<int> bits =
        hypothesis.resolution ? hypothesis.resolution : retrial.resolution_;
    const Rounding rounding = is_set(hypothesis.rounding) ? hypothesis.rounding : retrial.rounding_;
    if (!bins_ && !bits && !is_set(rounding)) return std::nullopt;
    if (is_set(rounding)) {
      allowance.absolute_rounding = rounding.absolute;
      allowance.relative_rounding = rounding.relative;
    }
    if (bits) allowance.resolution = bits;
    // A sampler of few bits is of no sound make.
    const bool by_make = first.make() != nullptr && !bits;
    return std::make_optional<Null>(bins_ ? *bins_ : retrial.stated_, allowance,
                                    by_make ? std::optional(Make{}) : std::nullopt);
  }

  std::span<const NamedCheck> checks_;
  std::optional<BinnedLaw> bins_;
  std::optional<Null> null_;
  Evidence evidence_;
  mutable std::map<std::string, bool> passed_;
};

Retrial::Retrial(const BinnedLaw& stated, const Evidence& evidence,
                 std::span<const NamedCheck> checks, Findings& findings)
    : stated_(stated), evidence_(evidence), checks_(checks), findings_(findings) {}

const std::vector<double>& Retrial::sample() const {
  if (!sample_) sample_ = sample_of(evidence_);
  return *sample_;
}

bool Retrial::is_law_in_doubt() const {
  return !findings_.open_where([](const Check& check) { return !is_of_order(check.name); }).empty();
}

bool Retrial::passes(const Hypothesis& hypothesis, std::string_view check) const {
  return Trial(*this, hypothesis).passes(check);
}

bool Retrial::confirm(const Hypothesis& hypothesis) {
  const Trial trial(*this, hypothesis);
  const auto fails = [&](const std::string& name) {
    const bool is_needed = is_of_counts(name) || name == "extremes" || name == "bounds";
    return is_needed && !has(hypothesis.symptoms, name) && !has(waived_, name) &&
           !findings_.is_explained(name) && !trial.passes(name);
  };
  // The checks that failed at first are the likeliest to fail again.
  if (std::ranges::any_of(findings_.open_where([](const Check&) { return true; }), fails) ||
      std::ranges::any_of(checks_, fails, &NamedCheck::name)) {
    return false;
  }
  accept(hypothesis, trial);
  return true;
}

void Retrial::assume(const Hypothesis& hypothesis) { accept(hypothesis, Trial(*this, hypothesis)); }

void Retrial::accept(const Hypothesis& hypothesis, const Trial& trial) {
  const Names cleared = findings_.open_where([&](const Check& check) {
    return !is_of_order(check.name) && !has(hypothesis.symptoms, check.name) &&
           trial.passes(check.name);
  });
  findings_.explain(hypothesis.cause, hypothesis.symptoms + cleared);
  if (hypothesis.resolution) resolution_ = hypothesis.resolution;
  if (is_set(hypothesis.rounding)) rounding_ = hypothesis.rounding;
  set_aside(hypothesis.removed, hypothesis.symptoms);
}

void Retrial::set_aside(std::span<const Removal> removed, const Names& checks) {
  for (const auto& [bin, count] : removed) evidence_.remove(bin, count);
  waived_ = waived_ + checks;
}

}  // namespace randassay::stats
