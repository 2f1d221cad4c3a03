// Which cells of a matrix fail? Many audits are judged under one false-alarm budget. They run in
// worker processes, so that one which hangs or crashes takes no other with it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <randassay/accepted_failures.hpp>
#include <randassay/options.hpp>
#include <randassay/report.hpp>
#include <randassay/source.hpp>

namespace randassay {

inline constexpr std::uint64_t kSurveyDraws = std::uint64_t{1} << 22;

struct SurveyCell {
  // Its place in the matrix, such as "normal(0,1) f64" and "rocrand:xorwow".
  std::string row;
  std::string column;
  // What the worker is asked for, and what accepted failures and checkpoints know the cell by. It
  // must be unique. Empty: the column, a space and the row.
  std::string name = {};
  // A command that repeats the cell alone. {n}, {seed} and {alpha} in it become the cell's own.
  std::string repeat = {};
  // The name and version of the library under test. A checkpoint of another one is refused.
  std::string library = {};
  // Added to the timeout, for a sampler that is slow to start.
  double extra_seconds = 0;
  // Its values, as a multiple of Survey::n: more for a cheap sampler whose faults may be rare, and
  // fewer for a slow one.
  double length = 1;
};

struct Survey {
  // What is surveyed, such as "torch". Empty: every generator.
  std::string name;
  std::vector<SurveyCell> cells;
  // A program that calls serve_survey(), and its arguments. It is looked for in PATH. What it
  // prints goes to this process's standard error.
  std::vector<std::string> worker_command;
  // The values to draw in each cell, and their seed.
  std::uint64_t n = kSurveyDraws;
  std::uint64_t seed = kDefaultSeed;
  // The seconds without progress after which a cell has hung.
  double timeout = 10;
  AcceptedFailures accepted = {};
  // For the report, such as why some cells were left out.
  std::vector<std::string> notes = {};
};

struct SurveyResult {
  // It has a Cell for each cell that ran, and a Check that repeats the cell's leading one.
  Report report;
  // Survey::accepted, with this run's failures recorded for the cells that it judged.
  AcceptedFailures seen;
};

// Runs Options::threads workers. With Options::checkpoint or a team, no cell is run twice.
SurveyResult survey(const Survey& plan, const Options& options = {});

// What a worker is asked to audit.
struct CellRequest {
  std::string name;
  std::uint64_t n = 0;
  std::uint64_t seed = 0;
  // The survey's options, with this cell's share of alpha and one thread. Their `progress` tells
  // the survey that the cell has not hung, so audit with them, or call it now and then.
  Options options;
};

// Returns the cell's report, or nothing to leave the cell out, as when the library lacks its
// sampler. If it throws ArgumentError the cell is not judged; any other exception fails the cell.
using AuditCell = std::function<std::optional<Report>(const CellRequest&)>;

// The whole work of a worker process: it answers cells, and ends the process when the survey ends.
// `prepare` is called before each cell and has two minutes beyond the timeout, to load a library or
// start a GPU. Throws ArgumentError in a process that no survey has started.
[[noreturn]] void serve_survey(const AuditCell& audit_cell,
                               const std::function<void(const CellRequest&)>& prepare = {});

// Whether each word of the pattern starts a word of a cell's name, or follows a colon there. * and
// ? are wildcards.
bool matches_pattern(const std::string& pattern, const std::string& name);

// Those of a survey's options that apply to a cell of this law. An audit would refuse the others.
Options options_for(const Distribution& distribution, Options options);

// The built-in generators' cells, as `randassay survey PATTERN` takes them under these options. The
// caller sets a worker command, which must call serve_generator_survey().
Survey generator_survey(const std::string& pattern, const Options& options = {});
[[noreturn]] void serve_generator_survey();

}  // namespace randassay
