#include <randassay/audit.hpp>

#include "cli/command.hpp"
#include "cli/expect_files.hpp"
#include "cli/output.hpp"
#include "cli/shared_options.hpp"

namespace randassay::cli {
namespace {

int run(const Arguments& arguments) {
  const std::optional<Distribution> distribution = read_distribution(arguments);
  if (!distribution) throw ArgumentError("audit needs --dist, such as --dist \"normal(0,1)\"");
  const SourceSpec source = read_source(arguments);
  ExpectFiles files(arguments);
  return deliver(arguments, [&] {
    Report report = audit(source, *distribution, read_options(arguments));
    if (!report.type) return report;  // It was interrupted before its source was open.
    const std::string cell = cell_name(source, *distribution, *report.type);
    AcceptedFailures seen = files.accepted();
    seen.record(cell, report);
    files.write(seen, report);
    files.accepted().apply(cell, report);
    return report;
  });
}

const Registration registration([] {
  return Command{
      10,
      "audit",
      "Are these independent draws from a distribution?",
      "  randassay audit rocrand:philox4x32_10 --dist \"normal(0,1)\" -n 2^28\n"
      "  ./my_sampler | randassay audit - --type f64 --dist \"uniform(0,1)\"\n",
      with_report_options(
          {kSource,     kDist,   kType,    kCount,       kShape,      kColumn, kDecimal, kSkip,
           kSeed,       kOffset, kVariant, kOrdering,    kDimensions, kAlpha,  kBounds,  kTolerance,
           kResolution, kStrict, kExpect,  kWriteExpect, kCheckpoint, kDevice, kThreads}),
      run};
});

}  // namespace
}  // namespace randassay::cli
