// Feeds a whole source to an accumulator: at once, or in rounds if there is a checkpoint or a team.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runs/accumulator.hpp"
#include "runs/rounds.hpp"

namespace randassay {

class Counting {
 public:
  // `rounds` may be null. `total` is the number of values to show progress against, or 0.
  Counting(Source& source, Accumulator& counts, const Options& options, Rounds* rounds,
           std::uint64_t total)
      : source_(source), counts_(counts), rounds_(rounds), progress_(options, total) {}

  // Counts on to the extent's end, or less far if the source ends or the run is stopped. After a
  // checkpoint is resumed it may be further already.
  void count_to(std::uint64_t end, bool may_end_early = false);
  // The same, by every member of a team for itself and without saving. It is for a run's start.
  void count_alone_to(std::uint64_t end, bool may_end_early = false);

  // The accumulator holds the counts of so many values.
  std::uint64_t done() const { return done_; }

 private:
  Source& source_;
  Accumulator& counts_;
  Rounds* rounds_;
  Progress progress_;
  std::uint64_t done_ = 0;
  bool in_rounds_ = false;
};

}  // namespace randassay
