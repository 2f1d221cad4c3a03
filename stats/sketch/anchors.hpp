// The anchors of a run: the places whose bytes hash below a threshold (detail/sketch/schedule.hpp).
//
// The threshold falls as the run grows, and anchors above it are dropped. So the set that is left
// depends on the values alone, and not on whether the run's length was known from the start.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>

#include <randassay/buffer.hpp>
#include <randassay/detail/sketch/schedule.hpp>
#include <randassay/detail/sketch/tally.hpp>

#include "support/archive.hpp"

namespace randassay::stats {

// Any number of threads may call reach(), threshold() and add() at once.
class AnchorSet {
 public:
  // Says that the run has n values at least.
  void reach(std::uint64_t n);
  // Only anchors that hash below this need to be added.
  std::uint32_t threshold() const { return std::min<std::uint32_t>(for_length_, for_room_); }

  // `shift` is added to their indices.
  void add(std::span<const Anchor> anchors, std::uint64_t shift = 0);
  // Says that more than kMaxAnchors hash below that threshold.
  void overflow_at(std::uint32_t threshold);
  // Touches the memory that n anchors need, so that add() does not wait for fresh pages.
  void prepare(std::size_t count);

  // In no order. Unset if there were too many, as there are when values have very few patterns.
  std::optional<std::span<const Anchor>> all() const;

  void save(Saver& saver) const;
  void merge(Loader& loader, std::uint64_t shift);
  void clear();

 private:
  void reserve(std::size_t count);
  void drop_those_above_threshold();

  // What the run's length asks for, and what there is room for. They only fall.
  std::atomic<std::uint32_t> for_length_ = anchor_threshold(0);
  std::atomic<std::uint32_t> for_room_ = UINT32_MAX;
  std::mutex mutex_;
  Buffer<Anchor> slots_;
  std::size_t size_ = 0;
};

}  // namespace randassay::stats
