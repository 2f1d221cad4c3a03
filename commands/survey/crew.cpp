#include "commands/survey/crew.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "support/archive.hpp"
#include "support/threads.hpp"

namespace randassay::commands {
namespace {

// Each process that uses the GPU holds a context on it, of half a gigabyte.
constexpr unsigned kMostGpuWorkers = 16;
constexpr std::uint64_t kMostChecks = 1000;

template <class Archive>
void list_members(Archive& archive, std::uint64_t& cell, Report& report) {
  std::uint64_t checks = report.checks.size();
  archive(cell, report.n, report.verdict, checks);
  Loader::expect(checks <= kMostChecks);
  report.checks.resize(checks);
  for (Check& check : report.checks) {
    archive(check.name, check.statistic, check.log_p, check.detail, check.weight, check.verdict);
  }
}

}  // namespace

Crew::Crew(const std::vector<GridCell>& cells, const Survey& survey, const Options& options,
           double alpha, bool on_gpu)
    : cells_(cells),
      options_(options),
      alpha_(alpha),
      draws_(*survey.spec.n),
      reports_(cells.size()),
      progress_(options, cells.size() * draws_) {
  const std::size_t workers = std::min<std::size_t>(
      {worker_count(options.threads), cells.size(), on_gpu ? kMostGpuWorkers : cells.size()});
  while (workers_.size() < workers)
    workers_.emplace_back(survey.worker_command, survey.timeout, options);
}

std::uint64_t Crew::cell_at(std::uint64_t turn) const {
  constexpr std::uint64_t kPrime = 1'000'003;
  return turn * kPrime % cells_.size();
}

void Crew::run(std::uint64_t first, std::uint64_t end) {
  std::atomic<std::uint64_t> next = first;
  run_workers(workers_.size(), [&](unsigned worker) {
    for (std::uint64_t turn = next++; turn < end && !options_.stopped(); turn = next++) {
      reports_[cell_at(turn)] = workers_[worker].run(cells_[cell_at(turn)], alpha_);
      progress_.add(draws_);
    }
  });
}

Crew::Reports Crew::run_alone() {
  run(0, cells_.size());
  return std::move(reports_);
}

// Rounds count in values, as progress does.
Crew::Reports Crew::run_in(Rounds& rounds) {
  const auto count = [&](std::uint64_t first, std::uint64_t end) {
    run(first / draws_, end / draws_);
    Saver saver;
    for (std::uint64_t turn = first / draws_; turn < end / draws_; ++turn) {
      std::uint64_t cell = cell_at(turn);
      if (reports_[cell]) list_members(saver, cell, *reports_[cell]);
    }
    return saver.take();
  };
  rounds.run(cells_.size() * draws_, {draws_, workers_.size(), count, std::plus<>()}, progress_);
  Reports all(cells_.size());
  for (Loader loader(rounds.counts()); !loader.ended();) {
    std::uint64_t cell = 0;
    Report report;
    list_members(loader, cell, report);
    Loader::expect(cell < all.size());
    all[cell] = std::move(report);
  }
  return all;
}

}  // namespace randassay::commands
