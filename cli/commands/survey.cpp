#include <randassay/survey.hpp>

#include "cli/command.hpp"
#include "cli/command_line.hpp"
#include "cli/expect_files.hpp"
#include "cli/output.hpp"
#include "cli/shared_options.hpp"

namespace randassay::cli {
namespace {

constexpr Option kPattern{"[PATTERN]", "",
                          "Words that a cell's name must hold, such as \"rocrand: normal f64\""};
constexpr Option kEach{"-n", "COUNT", "Values to take in each cell [2^22]"};
constexpr Option kTimeout{"--timeout", "SECONDS", "How long a cell may make no progress [10]"};

Survey plan_for(const Arguments& arguments, const Options& options) {
  const std::string pattern = arguments.text(kPattern).value_or("");
  if (program().survey) {
    if (std::optional<Survey> added = program().survey(pattern, options)) return *added;
  }
  Survey plan = generator_survey(pattern, options);
  plan.worker_command = program().command;
  plan.worker_command.insert(plan.worker_command.end(),
                             {"survey", std::string(kWorker.name), std::string(kDevice.name),
                              arguments.text(kDevice).value_or("auto")});
  return plan;
}

int run(const Arguments& arguments) {
  const Options options = read_options(arguments);  // In a worker too, to take its rank's GPU.
  if (arguments.has(kWorker)) serve_generator_survey();
  Survey plan = plan_for(arguments, options);
  plan.n = arguments.whole(kEach).value_or(plan.n);
  plan.seed = arguments.whole(kSeed).value_or(plan.seed);
  plan.timeout = arguments.real(kTimeout).value_or(plan.timeout);
  ExpectFiles files(arguments);
  plan.accepted = files.accepted();
  return deliver(arguments, [&] {
    const SurveyResult result = survey(plan, options);
    files.write(result.seen, result.report);
    return result.report;
  });
}

const Registration registration([] {
  return Command{30,
                 "survey",
                 "Which generator x distribution x type x parameter cells fail?",
                 "  randassay survey rocrand: --write-expect known.txt\n"
                 "  randassay survey rocrand: --expect known.txt\n"
                 "  randassay survey \"std:mt19937 binomial\" -n 2^26\n"
                 "  python -m randassay survey torch    # or jax, numpy, cupy\n",
                 with_report_options({kPattern, kEach, kSeed, kAlpha, kTolerance, kResolution,
                                      kStrict, kExpect, kWriteExpect, kTimeout, kCheckpoint,
                                      kDevice, kThreads, kWorker}),
                 run};
});

}  // namespace
}  // namespace randassay::cli
