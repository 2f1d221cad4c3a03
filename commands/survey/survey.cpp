#include "commands/survey/survey.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include <randassay/audit.hpp>
#include <randassay/detail/wording.hpp>

#include "commands/survey/crew.hpp"
#include "generators/catalog.hpp"
#include "runs/identity.hpp"
#include "runs/run.hpp"
#include "stats/numerics/tails.hpp"

namespace randassay::commands {
namespace {

std::string repeat_command(const GridCell& cell, const Survey& survey, const Options& options,
                           double alpha) {
  std::string command = fmt::format(
      "randassay audit {} --dist '{}' --type {} -n {} --seed {} --alpha {}", cell.generator,
      cell.distribution, name_of(cell.type), *survey.spec.n, survey.spec.seed, alpha);
  if (!cell.variant.empty()) command += " --variant " + cell.variant;
  if (options.device != Device::automatic)
    command += options.device == Device::cpu ? " --device cpu" : " --device gpu";
  if (options.tolerance > 0) command += fmt::format(" --tolerance {}", options.tolerance);
  if (options.resolution && !Distribution::parse(cell.distribution).is_discrete())
    command += fmt::format(" --resolution {}", *options.resolution);
  return options.strict ? command + " --strict" : command;
}

// The first failure, since the most specific come first; or else the smallest p-value.
const Check& leading_check(const Report& report) {
  const auto failed = std::ranges::find(report.checks, Verdict::fail, &Check::verdict);
  return failed != report.checks.end()
             ? *failed
             : *std::ranges::min_element(report.checks, {}, &Check::log_p);
}

std::vector<Fact> identity_of(const Survey& survey, const Grid& grid, const Options& options,
                              bool on_gpu) {
  std::vector<Fact> facts = {{"run", "survey of " + survey.pattern},
                             {"seed", std::to_string(survey.spec.seed)},
                             {"n", std::to_string(*survey.spec.n)},
                             {"timeout", fmt::to_string(survey.timeout)},
                             made_on(on_gpu)};
  for (Fact& fact : identity_of(options)) facts.push_back(std::move(fact));
  std::string generator;
  for (const GridCell& cell : grid.cells) {
    facts.push_back({"cell", cell.name()});
    if (std::exchange(generator, cell.generator) == cell.generator) continue;
    if (const auto& library = generators::find_generator(generator)->library)
      facts.push_back({"library", library()});
  }
  return facts;
}

}  // namespace

SurveyResult run_survey(const Survey& survey, const Options& options) {
  validate(options, "a survey", kFollowsAll & ~(kFollowsBounds | kFollowsQuasiRandom));
  if (!(survey.timeout > 0)) throw ArgumentError("the timeout must be above 0");
  const Stopwatch stopwatch;
  const bool on_gpu = uses_gpu(options.device);
  const Grid grid = make_grid(survey.pattern, options.device);
  if (grid.cells.empty()) {
    throw ArgumentError(
        grid.notes.empty()
            ? fmt::format("no cell matches '{}'; see `randassay list`", survey.pattern)
            : grid.notes[0]);
  }
  // Rounded down to one digit, so that a repeated cell's command is short.
  const double share = options.alpha / grid.cells.size();
  const double unit = std::pow(10, std::floor(std::log10(share)));
  const double alpha = std::stod(fmt::format("{:.0e}", std::floor(share / unit) * unit));
  std::optional<Rounds> rounds;
  if (Rounds::are_needed(options))
    rounds.emplace(options, identity_of(survey, grid, options, on_gpu));
  Crew crew(grid.cells, survey, options, alpha, on_gpu);
  Crew::Reports reports = rounds ? crew.run_in(*rounds) : crew.run_alone();

  SurveyResult result{{}, survey.expectations};
  Report& whole = result.report;
  whole.subject =
      survey.pattern.empty() ? "survey of every generator" : "survey of " + survey.pattern;
  whole.alpha = options.alpha;
  whole.notes = grid.notes;
  whole.facts = {{"seed", std::to_string(survey.spec.seed)},
                 {"values in each cell", detail::with_commas(*survey.spec.n)},
                 {"device", on_gpu ? device::properties().name : "CPU"}};
  std::vector<std::string> too_coarse;
  for (std::size_t i = 0; i < reports.size(); ++i) {
    if (!reports[i]) continue;
    const GridCell& cell = grid.cells[i];
    Report& report = *reports[i];
    result.expectations.replace(cell.name(), report);
    survey.expectations.apply(cell.name(), report);
    whole.n += report.n;
    whole.notes.insert(whole.notes.end(), report.notes.begin(), report.notes.end());
    // No length would decide such a cell, so it must not keep the survey from passing.
    if (report.verdict == Verdict::inconclusive && report.n >= kFewestToJudge) {
      too_coarse.push_back(cell.name());
      continue;
    }
    const Check& check = leading_check(report);
    const std::string detail = report.verdict == Verdict::inconclusive
                                   ? "too few values"
                                   : check.name + ": " + check.detail;
    whole.cells.push_back({cell.name().substr(cell.generator.size() + 1), cell.generator,
                           report.verdict, detail, repeat_command(cell, survey, options, alpha)});
    whole.checks.push_back({cell.name(), check.statistic,
                            stats::log_smallest_of(check.log_p, report.checks.size()), detail, 1,
                            report.verdict});
  }
  if (!too_coarse.empty()) {
    whole.notes.push_back(
        fmt::format("cells were left out, since their type leaves the distribution one value: {}",
                    fmt::join(too_coarse, ", ")));
  }
  whole.seed = survey.spec.seed;
  whole.enough_data = !whole.cells.empty();
  if (rounds) rounds->describe(whole);
  whole.interrupted = whole.interrupted || options.stopped();
  decide(whole);
  whole.seconds = stopwatch.seconds();
  return result;
}

}  // namespace randassay::commands
