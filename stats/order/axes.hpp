// Sums of scores by index along an axis. A lane of period P is an index along an axis of length P
// and stride 1.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "stats/order/score_sums.hpp"
#include "support/archive.hpp"

namespace randassay::stats {

// Value i has the index (i / stride) mod length. The `stride` values of one index that follow each
// other are a run.
struct AxisLayout {
  std::uint64_t stride;
  std::uint64_t length;  // 0 for a first axis, which may grow without end.

  bool is_first() const { return length == 0; }
  // The indices repeat after so many values, or on a first axis they all move on by one.
  std::uint64_t period() const { return stride * std::max<std::uint64_t>(length, 1); }
  bool operator==(const AxisLayout&) const = default;
};

// A table for an axis that is not the first.
class IndexSums {
 public:
  // Of a longer axis, only the first so many indices are summed.
  static constexpr std::uint64_t kMostIndices = 1 << 21;

  explicit IndexSums(AxisLayout layout);

  // Threads may call this at once.
  void add(std::uint64_t first, Scores scores);
  // Adds sums for the indices from `first` on, starting again at 0 after the last. Threads may call
  // this at once too.
  void add_sums(std::span<const ScoreSums> sums, std::uint64_t first = 0);

  const AxisLayout& layout() const { return layout_; }
  const std::vector<ScoreSums>& sums() const { return sums_; }

  void save(Saver& saver) const { saver(sums_); }
  // The shift must be a multiple of the stride.
  void merge(Loader& loader, std::uint64_t shift);

 private:
  // Adds to the indices of `count` runs, from the one numbered `run`: add(done, to) is to add the
  // sums of the runs from run + done on to that part of the table.
  template <class Add>
  void add_runs(std::uint64_t run, std::size_t count, Add add);

  AxisLayout layout_;
  std::vector<ScoreSums> sums_;
  std::array<std::mutex, 16> mutexes_;  // They take turns along the table.
};

// The oddest rows along a first axis, of which each is one run. A place is a row's first value.
class RowExtremes {
 public:
  // No shorter row could fail, since its scores are bounded.
  static constexpr std::uint64_t kShortestRow = 8;

  explicit RowExtremes(std::uint64_t stride) : stride_(stride) {}

  // Threads may call this at once.
  void add(std::uint64_t first, Scores scores);
  // These two add what add() finds: the oddest of some whole rows, and a part of a row.
  void add_rows(const Extremes& rows, std::uint64_t shift = 0);
  void add_part(std::uint64_t first, std::uint64_t size, ScoreSums sums);

  std::uint64_t stride() const { return stride_; }
  const Extremes& extremes() const { return extremes_; }

  void save(Saver& saver) const;
  void merge(Loader& loader, std::uint64_t shift);

 private:
  struct OpenRow {
    std::uint64_t first = 0;
    std::uint64_t size = 0;  // So far.
    ScoreSums sums;
  };

  std::uint64_t stride_;
  std::mutex mutex_;
  Extremes extremes_;
  std::map<std::uint64_t, OpenRow> open_rows_;
};

// The scores from number `first` on, cut where runs of `stride` start. Any part may be empty.
struct RunCuts {
  RunCuts(std::uint64_t first, std::uint64_t size, std::uint64_t stride)
      : head(std::min(size, (stride - first % stride) % stride)),
        runs((size - head) / stride),
        tail(size - head - runs * stride) {}

  std::uint64_t head;  // The scores that end a run which began earlier.
  std::uint64_t runs;  // The whole runs that follow.
  std::uint64_t tail;  // The scores that are left.
};

}  // namespace randassay::stats
