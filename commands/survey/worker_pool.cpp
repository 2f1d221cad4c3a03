#include "commands/survey/worker_pool.hpp"

#include <algorithm>
#include <atomic>
#include <cfloat>
#include <cmath>

#include <randassay/audit.hpp>

#include "support/archive.hpp"
#include "support/threads.hpp"

namespace randassay::commands {
namespace {

// Each process that uses the GPU holds a context on it, of half a gigabyte.
constexpr std::size_t kMostGpuWorkers = 16;

// Cells take their turns in a scattered order, so that any stretch of turns costs about as much as
// any other. A checkpoint's place is a turn, so the order is part of its format.
std::uint64_t cell_at(std::uint64_t turn, std::size_t cells) {
  constexpr std::uint64_t kPrime = 1'000'003;
  static_assert(kPrime > kMostCells);
  return turn * kPrime % cells;
}

}  // namespace

std::uint64_t values_in(const SurveyCell& cell, const Survey& plan) {
  return static_cast<std::uint64_t>(std::ceil(cell.length * static_cast<double>(plan.n)));
}

WorkerPool::WorkerPool(const Survey& plan, const Options& options, double alpha, bool on_gpu)
    : plan_(plan),
      options_(options),
      alpha_(alpha),
      progress_(options, plan.cells.size() * plan.n) {
  const std::size_t most = std::min(plan.cells.size(), on_gpu ? kMostGpuWorkers : kMostCells);
  while (workers_.size() < std::min<std::size_t>(worker_count(options.threads), most))
    workers_.emplace_back(plan.worker_command, options.stop);
}

std::string WorkerPool::run_turns(std::uint64_t first, std::uint64_t end) {
  std::vector<std::string> entries(end - first);
  std::atomic<std::uint64_t> next = first;
  run_workers(workers_.size(), [&](unsigned worker) {
    for (std::uint64_t turn = next++; turn < end && !options_.stopped(); turn = next++) {
      const std::uint64_t number = cell_at(turn, plan_.cells.size());
      const SurveyCell& cell = plan_.cells[number];
      CellRequest request{cell.name, values_in(cell, plan_), plan_.seed, options_};
      request.options.alpha = alpha_;
      if (const auto json = workers_[worker].run(request, plan_.timeout + cell.extra_seconds))
        entries[turn - first] = saved(number, *json);
      progress_.add(plan_.n);
    }
  });
  std::string all;
  for (const std::string& entry : entries) all += entry;
  return all;
}

std::vector<std::optional<Report>> WorkerPool::run(Rounds* rounds) {
  const std::uint64_t n = plan_.n;
  const std::size_t cells = plan_.cells.size();
  if (rounds != nullptr) {  // Rounds count in values, as progress does.
    const auto count = [&](std::uint64_t first, std::uint64_t end) {
      return run_turns(first / n, end / n);
    };
    rounds->run(cells * n, {n, workers_.size(), count, std::plus<>()}, progress_);
  }
  const std::string entries = rounds != nullptr ? rounds->counts() : run_turns(0, cells);
  std::vector<std::optional<Report>> reports(cells);
  for (Loader loader(entries); !loader.ended();) {
    std::uint64_t number = 0;
    std::string_view json;
    loader(number, json);
    Loader::expect(number < cells);
    reports[number] = from_json(json);
  }
  return reports;
}

std::string upgrade_saved_reports(const std::string& saved_reports, double alpha) {
  Saver saver;
  for (Loader loader(saved_reports); !loader.ended();) {
    std::uint64_t number = 0;
    std::uint64_t checks = 0;
    Report report;
    loader(number, report.n, report.verdict, checks);
    while (report.checks.size() < checks) {
      Check& check = report.checks.emplace_back();
      loader(check.name, check.statistic, check.log_p, check.detail, check.weight, check.verdict);
      // Format 1 kept each check's verdict, but not its true weight. The failures' p-values add up
      // to alpha at most, so with those as their weights decide() reaches the same verdicts.
      check.weight = check.verdict == Verdict::fail ? std::max(check.p_value(), DBL_MIN) : 0;
    }
    report.alpha = alpha;
    const bool gave_no_values = report.n == 0;  // A hang, a crash or an error.
    report.enough_data =
        report.verdict != Verdict::inconclusive && (gave_no_values || report.n >= kFewestToJudge);
    decide(report);
    saver(number, to_json(report));
  }
  return saver.take();
}

}  // namespace randassay::commands
