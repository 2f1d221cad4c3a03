// The start of the run, kept for the checks that cost too much to see all of it.
#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <vector>

#include "stats/order/score_sums.hpp"
#include "support/archive.hpp"

namespace randassay::stats {

// What the head notes of a value, with one bit for each. A far tail is the outer part of a tail.
enum TailMark : int { kInLowerTail, kInUpperTail, kInFarTail, kTailMarks };

// A score is in the lower tail if it is at most `low`, and in the upper if it is at least `high`.
// It is in a far tail if it is at most `far_low` or at least `far_high`.
struct TailCuts {
  int low = -1;
  int high = 1;
  int far_low = low;
  int far_high = high;

  RANDASSAY_HOST_DEVICE bool has(int mark, int score) const {
    if (mark == kInFarTail) return score <= far_low || score >= far_high;
    return mark == kInLowerTail ? score <= low : score >= high;
  }
  // -1, 0 or 1.
  int side_of(int score) const { return score <= low ? -1 : (score >= high ? 1 : 0); }
  // The side, doubled in a far tail.
  int grade_of(int score) const { return side_of(score) * (has(kInFarTail, score) ? 2 : 1); }
};

class Head {
 public:
  // So many values keep their scores, and so many keep only their marks.
  static constexpr std::size_t kScores = 1 << 18;
  static constexpr std::size_t kMarked = 1 << 24;

  explicit Head(TailCuts cuts) : cuts_(cuts) {}

  // Threads may call this at once. `first` is a multiple of 8.
  void add(std::uint64_t first, Scores scores);

  // For values that are marked elsewhere, and all lie within what is kept. Threads may fill the
  // scores and the marks at once, one thread to each array.
  void set_scores(std::uint64_t first, Scores scores);
  void set_marks(int mark, std::uint64_t first, std::span<const std::uint8_t> bits);
  // A GPU that marks the whole head also counts its lanes, which is most of the work of judging it.
  void set_lane_counts(std::span<const std::uint16_t> counts) {
    lane_counts_.assign(counts.begin(), counts.end());
  }

  const TailCuts& cuts() const { return cuts_; }
  Scores scores() const { return scores_; }
  // One bit for each value, the first in the lowest bit of the first byte.
  std::span<const std::uint8_t> marks(int mark) const { return marks_[mark]; }
  // As CountedLanes lays them out, or none. They follow from the marks, and are not saved.
  std::span<const std::uint16_t> lane_counts() const { return lane_counts_; }

  void save(Saver& saver) const { saver(scores_, marks_[0], marks_[1], marks_[2]); }
  void merge(Loader& loader, std::uint64_t shift);

 private:
  TailCuts cuts_;
  std::mutex mutex_;
  // Each is as long as it needs to be, and is 0 for values that have not come.
  std::vector<std::int8_t> scores_;
  std::array<std::vector<std::uint8_t>, kTailMarks> marks_;
  std::vector<std::uint16_t> lane_counts_;
};

}  // namespace randassay::stats
