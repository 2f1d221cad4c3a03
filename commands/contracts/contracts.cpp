// Chooses the calls to check, and runs the table of checks.
#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include <randassay/contracts.hpp>

#include "commands/contracts/subject.hpp"
#include "runs/run.hpp"

namespace randassay {
namespace commands::contract {
namespace {

struct Contract {
  const char* name;
  Finding (*check)(Subject&);
};

// A stray write can leave the GPU unusable, so `buffers` comes last.
constexpr std::array kContracts = {
    Contract{"known_answers", known_answers},
    Contract{"seed", seed},
    Contract{"offset", offset},
    Contract{"far_offset", far_offset},
    Contract{"subsequence", subsequence},
    Contract{"split_calls", split_calls},
    Contract{"fresh_values", fresh_values},
    Contract{"launch_shape", launch_shape},
    Contract{"cpu_equals_gpu", cpu_equals_gpu},
    Contract{"managed_memory", managed_memory},
    Contract{"stream", other_stream},
    Contract{"graph", captured_graph},
    Contract{"buffers", buffers},
};

Finding run(const Contract& contract, Subject& subject) {
  try {
    return contract.check(subject);
  } catch (const Unsupported& refusal) {
    return unjudged(refusal.what());
  }
}

// Parameters that every library takes. There is none for a permutation, whose calls come in rows.
constexpr std::array<std::string_view, 20> kExamples = {"uniform(0,1)",
                                                        "normal(0,1)",
                                                        "lognormal(0,1)",
                                                        "exponential(1)",
                                                        "gamma(2,1)",
                                                        "beta(2,3)",
                                                        "cauchy(0,1)",
                                                        "student_t(5)",
                                                        "chi_squared(3)",
                                                        "weibull(2,1)",
                                                        "gumbel(0,1)",
                                                        "laplace(0,1)",
                                                        "truncated_normal(0,1,-1,2)",
                                                        "uniform_int(0,99)",
                                                        "bernoulli(0.3)",
                                                        "binomial(20,0.3)",
                                                        "poisson(10)",
                                                        "geometric(0.3)",
                                                        "negative_binomial(3,0.4)",
                                                        "categorical(1,2,3)"};

std::optional<Distribution> example_of(const std::string& name) {
  for (const std::string_view example : kExamples) {
    if (example.starts_with(name + "(")) return Distribution::parse(example);
  }
  return std::nullopt;
}

std::vector<Request> every_call(const generators::Generator& generator, const Request& plain) {
  std::vector<Request> calls;
  for (const generators::Routine& routine : generator.routines) {
    const std::optional<Distribution> example = example_of(routine.distribution);
    if (routine.rounded || (!example && !routine.distribution.empty())) continue;
    if (routine.obstacle && !routine.obstacle(plain.device).empty()) continue;
    Request& call = calls.emplace_back(plain);
    call.spec.type = routine.type;
    call.spec.variant = routine.variant;
    call.distribution = example;
  }
  return calls;
}

Subject subject_of(const Request& asked) {
  const std::string& name = asked.spec.name;
  const generators::Generator* generator = generators::find_generator(name);
  if (generator == nullptr && !name.starts_with("plugin:")) {
    if (name.find(':') != std::string::npos) open_source(asked);  // It names near ones.
    throw ArgumentError("contracts needs a generator, and '" + name +
                        "' is none; see `randassay list`");
  }
  if (asked.distribution && asked.distribution->name() == "permutation") {
    throw ArgumentError("contracts cannot check a permutation, whose calls come in whole rows");
  }
  Request words = asked;
  words.distribution.reset();
  words.spec.type.reset();
  words.spec.variant.clear();
  if (generator == nullptr || generator->routines.empty()) {
    return {open_source, asked, {asked}};
  }
  const bool picked = asked.distribution || asked.spec.type || !asked.spec.variant.empty();
  std::vector<Request> calls = picked ? std::vector{asked} : every_call(*generator, words);
  if (picked) open_source(asked);  // A call that it lacks is an error, not a finding.
  const bool has_words = std::ranges::any_of(
      generator->routines,
      [](const generators::Routine& routine) { return routine.distribution.empty(); });
  const Request main = has_words || calls.empty() ? words : calls.front();
  return {open_source, main, std::move(calls)};
}

}  // namespace

Report check_contracts(Subject& subject, const Options& options) {
  return run_to_verdict(options, [&](Report& report) {
    report.subject = subject.info().name + " against its contracts";
    report.enough_data = true;
    report.seed = subject.info().seed;
    for (const Contract& contract : kContracts) {
      if (options.stopped()) break;
      Finding finding = run(contract, subject);
      Check& check =
          report.checks.emplace_back(Check{contract.name, 0, 0, std::move(finding.detail)});
      check.verdict = finding.verdict;
      if (finding.verdict == Verdict::fail) {
        check.statistic = 1;
        check.log_p = -std::numeric_limits<double>::infinity();
      }
    }
    for (const Fact& fact : subject.info().facts) {
      if (fact.name == "library" || fact.name == "seed" || fact.name == "ordering") {
        report.facts.push_back(fact);
      }
    }
    report.facts.push_back({"calls checked", std::to_string(subject.calls().size())});
    report.n = subject.drawn();
  });
}

}  // namespace commands::contract

Report contracts(const SourceSpec& generator, const std::optional<Distribution>& distribution,
                 const Options& options) {
  validate(options, "a check of contracts", 0);
  if (generator.offset != 0 || generator.dimensions != 1) {
    throw ArgumentError("contracts chooses its own offsets and dimensions");
  }
  auto subject = commands::contract::subject_of({generator, distribution, options.device});
  const std::string device = subject.info().on_device ? device::properties().name : "CPU";
  Report report = commands::contract::check_contracts(subject, options);
  report.facts.push_back({"device", device});
  return report;
}

}  // namespace randassay
