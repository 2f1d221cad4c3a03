#include <filesystem>

#include <randassay/survey.hpp>

#include "cli/command.hpp"
#include "cli/expect_files.hpp"
#include "cli/output.hpp"
#include "cli/shared_options.hpp"

namespace randassay::cli {
namespace {

constexpr Option kPattern{"[PATTERN]", "",
                          "Words that a cell's name must hold, such as \"rocrand: normal f64\""};
constexpr Option kEach{"-n", "COUNT", "Values to take in each cell [2^22]"};
constexpr Option kTimeout{"--timeout", "SECONDS", "How long a cell may make no progress [10]"};

int run(const Arguments& arguments) {
  const Options options = read_options(arguments);  // In a worker too, to take its rank's GPU.
  if (arguments.has(kWorker)) serve_generator_survey();
  Survey plan = generator_survey(arguments.text(kPattern).value_or(""), options);
  plan.worker_command = {std::filesystem::read_symlink("/proc/self/exe"), "survey",
                         std::string(kWorker.name), std::string(kDevice.name),
                         arguments.text(kDevice).value_or("auto")};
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
                 "  randassay survey \"std:mt19937 binomial\" -n 2^26\n",
                 with_report_options({kPattern, kEach, kSeed, kAlpha, kTolerance, kResolution,
                                      kStrict, kExpect, kWriteExpect, kTimeout, kCheckpoint,
                                      kDevice, kThreads, kWorker}),
                 run};
});

}  // namespace
}  // namespace randassay::cli
