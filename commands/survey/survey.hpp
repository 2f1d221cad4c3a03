// Which cells of the grid fail? All are judged under one budget.
#pragma once

#include <string>
#include <vector>

#include <randassay/options.hpp>
#include <randassay/report.hpp>
#include <randassay/source.hpp>

#include "commands/survey/expectations.hpp"

namespace randassay::commands {

inline constexpr std::uint64_t kSurveyDraws = std::uint64_t{1} << 22;

struct Survey {
  std::string pattern;
  SourceSpec spec;  // The seed and n of every cell.
  // Runs serve_cells() with the same spec and options.
  std::vector<std::string> worker_command;
  // The seconds without progress after which a cell counts as hung.
  double timeout = 10;
  Expectations expectations = {};
};

struct SurveyResult {
  Report report;
  // These accept every failure seen, and still those of the cells that were not run.
  Expectations expectations;
};

SurveyResult run_survey(const Survey& survey, const Options& options);

}  // namespace randassay::commands
