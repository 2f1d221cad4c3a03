// Runs a survey's cells on its workers, and keeps their reports in the form that ranks exchange and
// checkpoints store: for each cell that gave one, its number and its report as JSON.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "commands/survey/worker.hpp"
#include "runs/rounds.hpp"

namespace randassay::commands {

inline constexpr std::size_t kMostCells = 1'000'000;

std::uint64_t values_in(const SurveyCell& cell, const Survey& plan);

class WorkerPool {
 public:
  // `alpha` is that of each cell. Every cell must have its name.
  WorkerPool(const Survey& plan, const Options& options, double alpha, bool on_gpu);

  // The reports by cell, unset for one that was left out or not reached. `rounds` may be null.
  std::vector<std::optional<Report>> run(Rounds* rounds);

 private:
  std::string run_turns(std::uint64_t first, std::uint64_t end);

  const Survey& plan_;
  const Options& options_;
  double alpha_;
  Progress progress_;
  std::deque<Worker> workers_;
};

// Turns the reports in a checkpoint of format 1 into that form.
std::string upgrade_saved_reports(const std::string& saved_reports, double alpha);

}  // namespace randassay::commands
