// Runs a survey's cells in worker processes. It takes them in a scattered order, so that any
// stretch of it costs about as much as any other.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "commands/survey/survey.hpp"
#include "commands/survey/worker.hpp"
#include "runs/rounds.hpp"

namespace randassay::commands {

class Crew {
 public:
  // By cell. Unset if its library does not take it, or the run was stopped before it.
  using Reports = std::vector<std::optional<Report>>;

  Crew(const std::vector<GridCell>& cells, const Survey& survey, const Options& options,
       double alpha, bool on_gpu);

  Reports run_alone();
  Reports run_in(Rounds& rounds);

 private:
  std::uint64_t cell_at(std::uint64_t turn) const;
  void run(std::uint64_t first, std::uint64_t end);

  const std::vector<GridCell>& cells_;
  const Options& options_;
  double alpha_;
  std::uint64_t draws_;
  Reports reports_;
  Progress progress_;
  std::deque<Worker> workers_;
};

}  // namespace randassay::commands
