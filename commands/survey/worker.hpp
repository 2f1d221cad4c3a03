// A survey's handle on one worker process.
//
// The process is executed afresh, since a fork is unsafe once the GPU or a thread pool has started,
// and serves many cells, since starting the GPU takes longer than most of them.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "commands/survey/channel.hpp"

namespace randassay::commands {

class Worker {
 public:
  // The process starts with the first cell, and again after one that it did not survive.
  Worker(std::vector<std::string> command, const std::atomic<bool>* stop)
      : command_(std::move(command)), stop_(stop) {}
  ~Worker() { end(); }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  // The cell's report as JSON. A hang, a crash or an error is a failed check of that name. Unset if
  // the cell is left out, or the run is stopped.
  std::optional<std::string> run(const CellRequest& request, double timeout);

 private:
  void spawn();
  // Kills the process if it still runs, and says how it ended.
  std::string end();

  std::vector<std::string> command_;
  const std::atomic<bool>* stop_;
  pid_t process_ = 0;
  std::optional<Channel> channel_;
};

}  // namespace randassay::commands
