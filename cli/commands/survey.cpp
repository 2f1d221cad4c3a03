#include "commands/survey/survey.hpp"

#include <filesystem>
#include <iostream>

#include "cli/command.hpp"
#include "cli/expect.hpp"
#include "cli/output.hpp"
#include "cli/shared_options.hpp"
#include "commands/survey/worker.hpp"

namespace randassay::cli {
namespace {

constexpr Option kPattern{"[PATTERN]", "",
                          "Words that a cell's name must hold, such as \"rocrand: normal f64\""};
constexpr Option kEach{"-n", "COUNT", "Values to take in each cell [2^22]"};
constexpr Option kTimeout{"--timeout", "SECONDS", "How long a cell may make no progress [10]"};
int run(const Arguments& arguments) {
  commands::Survey survey{arguments.text(kPattern).value_or(""), read_source(arguments), {}};
  survey.spec.n = survey.spec.n.value_or(commands::kSurveyDraws);
  Options options = read_options(arguments);
  if (arguments.has(kWorker)) {
    options.threads = 1;
    commands::serve_cells(std::cin, std::cout, survey.spec, options);
    return kExitPass;
  }
  survey.worker_command = {std::filesystem::read_symlink("/proc/self/exe"), "survey",
                           std::string(kWorker.name)};
  for (const Option& option : {kEach, kSeed, kTolerance, kResolution, kDevice}) {
    if (const auto value = arguments.text(option))
      survey.worker_command.insert(survey.worker_command.end(), {std::string(option.name), *value});
  }
  if (options.strict) survey.worker_command.emplace_back(kStrict.name);
  survey.timeout = arguments.real(kTimeout).value_or(survey.timeout);
  ExpectFiles files(arguments);
  survey.expectations = files.known();
  return deliver(arguments, [&] {
    const commands::SurveyResult result = commands::run_survey(survey, options);
    files.write(result.expectations, result.report);
    return result.report;
  });
}

const Registration registration([] {
  return Command{30,
                 "survey",
                 "Which generator x distribution x type x parameter cells fail?",
                 "  randassay survey rocrand: --write-expect known.txt\n"
                 "  randassay survey rocrand: --expect known.txt\n"
                 "  randassay survey \"std:mt19937 binomial\" -n 2^26\n",
                 with_report_options({kPattern, kEach, kSeed, kAlpha, kTolerance, kResolution,
                                      kStrict, kExpect, kWriteExpect, kTimeout, kCheckpoint,
                                      kDevice, kThreads, kWorker}),
                 run};
});

}  // namespace
}  // namespace randassay::cli
