#include "commands/streams/judge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include <randassay/buffer.hpp>

#include "commands/bits/bits.hpp"
#include "support/threads.hpp"

namespace randassay::commands {
namespace {

using stats::streams::Draws;

// The battery on one arrangement of the streams, as one check with the chance `alpha` to fail.
Check check_arrangement(const std::string& name, std::span<const std::uint8_t> bytes, Type type,
                        double alpha, const Options& outer) {
  BitsOptions options;
  options.alpha = alpha;
  options.threads = outer.threads;
  options.stop = outer.stop;
  const Report report = bits(View(bytes.data(), bytes.size() / size_of(type), type), options);
  std::size_t worst = 0;
  const auto log_p = [&](std::size_t i) { return log_p_of_run(report.checks, i); };
  for (std::size_t i = 0; i < report.checks.size(); ++i) {
    if (log_p(i) < log_p(worst)) worst = i;
  }
  if (log_p(worst) >= 0) {
    return {name, 0, 0, fmt::format("the battery found nothing in {} words", report.n)};
  }
  const Check& check = report.checks[worst];
  return {name, check.statistic, log_p(worst), check.name + ": " + check.detail};
}

// An engine that fails the battery within one stream fails it in any arrangement of streams, which
// says nothing of their independence.
void excuse_weak_engine(Report& report, std::size_t first_arrangement, const OneStream& one_stream,
                        Type type, double alpha, const Options& options) {
  const auto fails = [alpha](const Check& check) { return check.log_p <= std::log(alpha); };
  const auto arranged = std::span(report.checks).subspan(first_arrangement);
  if (std::none_of(arranged.begin(), arranged.end(), fails)) return;
  const Check alone = check_arrangement("", one_stream(), type, alpha, options);
  if (!fails(alone)) return;
  report.notes.push_back("One stream alone fails `bits`, in " + alone.detail);
  for (Check& check : arranged) {
    if (!fails(check)) continue;
    check = {check.name, 0, 0, "one stream fails the battery too", 1, Verdict::inconclusive};
  }
}

std::string consequence_of(const std::string& check) {
  if (check == "shared blocks")
    return "Workers repeat each other's draws, so a result has fewer samples than it seems to, and "
           "its error bars are too narrow.";
  if (check == "correlations")
    return "Workers' results are correlated, so error bars that take them as independent are "
           "wrong.";
  if (check == "bits across streams")
    return "A draw with the same number is not random across workers. That matters most where each "
           "worker takes only a few draws, as a GPU's threads do.";
  return "Each stream may be sound alone, but draws of neighbouring streams are related. A result "
         "that combines them, as on a lattice or in a particle system, can be biased.";
}

}  // namespace

void require_size(std::uint64_t streams, std::uint64_t draws) {
  if (streams < kLeastStreams || draws < kLeastDraws || streams > kMostWords / draws) {
    throw ArgumentError(
        fmt::format("{} streams of {} draws: it takes {} streams and {} draws at least, "
                    "and 2^28 words at most",
                    streams, draws, kLeastStreams, kLeastDraws));
  }
}

void judge_streams(const Draws& draws, const Draws& next_run, Type type,
                   const OneStream& one_stream, const Options& options, Report& report) {
  struct Arrangement {
    const char* name;
    std::size_t group;
    std::size_t length;
  };
  const std::array arrangements = {Arrangement{"all interleaved", draws.streams, draws.length},
                                   Arrangement{"fours interleaved", 4, draws.length},
                                   Arrangement{"starts end to end", 1, 16}};
  const unsigned workers = worker_count(options.threads);
  report.checks = {stats::streams::check_bits_across(draws, workers),
                   stats::streams::check_shared_blocks(draws, next_run, workers),
                   stats::streams::check_combinations(draws, workers),
                   stats::streams::check_correlations(draws, workers)};
  const std::size_t direct = report.checks.size();
  const double share = options.alpha / (direct + arrangements.size());
  Buffer<std::uint8_t> arranged(draws.streams * draws.length * draws.word_bytes, Memory::host);
  for (const auto& [name, group, length] : arrangements) {
    stats::streams::interleave(draws, group, length, workers, arranged.data());
    report.checks.push_back(check_arrangement(
        name, {arranged.data(), draws.streams * length * draws.word_bytes}, type, share, options));
  }
  arranged = {};
  excuse_weak_engine(report, direct, one_stream, type, share, options);
  report.n = (draws.streams + next_run.streams) * draws.length;
  report.alpha = options.alpha;
  report.facts.push_back({"streams", fmt::format("{} of {} draws", draws.streams, draws.length)});
  report.power_claims = stats::streams::power(draws, share);
  report.enough_data = true;
  decide(report);
  if (!report.diagnosis) return;
  report.diagnosis->consequence = consequence_of(report.diagnosis->checks[0]);
  report.diagnosis->advice =
      "Make the streams from one seed by subsequences, or hash each stream's number into its seed, "
      "and run this again.";
}

}  // namespace randassay::commands
