// Audits cells in another process, so that one which hangs or crashes takes no other with it.
//
// The process is executed afresh, since a fork is unsafe once the GPU or a thread pool has started,
// and serves many cells, since starting the GPU takes longer than most of them.
#pragma once

#include <sys/types.h>

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include <randassay/options.hpp>
#include <randassay/report.hpp>
#include <randassay/source.hpp>

#include "commands/survey/grid.hpp"

namespace randassay::commands {

// The worker's side: answers cells from `in` on `out` until `in` ends. `spec` has the seed and n.
void serve_cells(std::istream& in, std::ostream& out, const SourceSpec& spec, Options options);

class Worker {
 public:
  // `command` runs a program that calls serve_cells() on its standard input and output.
  Worker(std::vector<std::string> command, double timeout, const Options& options);
  ~Worker() { end(); }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  // The cell's n, verdict and checks; unset if its library does not take it, or the run is stopped.
  // A hang, a crash or an error is a failed check of that name.
  std::optional<Report> run(const GridCell& cell, double alpha);

 private:
  void start();
  int end();
  // Unset if the worker has ended, or is silent for that long.
  std::optional<std::string> read_line(double seconds);

  std::vector<std::string> command_;
  double timeout_;
  const Options& options_;
  pid_t process_ = 0;
  int socket_ = -1;
  bool ended_ = false;
  std::string unread_;
};

}  // namespace randassay::commands
