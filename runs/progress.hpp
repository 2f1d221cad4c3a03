// How far a run has come, and for how long it has run.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <mutex>

#include <randassay/options.hpp>

namespace randassay {

// Passes the work done to Options::progress, from any thread.
class Progress {
 public:
  Progress(const Options& options, std::uint64_t total) : options_(options), total_(total) {}

  void add(std::uint64_t values) {
    if (!options_.progress) return;
    const std::scoped_lock lock(mutex_);
    done_ += values * ranks_;
    options_.progress(total_ == 0 ? done_ : std::min(done_, total_), total_);
  }

  // Starts again from `done`. Each value added then stands for one at each of so many ranks.
  void restart(std::uint64_t done, std::uint64_t ranks = 1) {
    done_ = done;
    ranks_ = ranks;
  }

  // Whether to leave the rest of the work undone.
  bool stopped() const { return options_.stopped(); }

 private:
  const Options& options_;
  std::uint64_t total_;
  std::uint64_t done_ = 0;
  std::uint64_t ranks_ = 1;
  std::mutex mutex_;
};

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace randassay
