// Fills a sketch on the GPU, with the counts that the CPU would get.
#pragma once

#include <cstdint>

#include <randassay/detail/sketch/fused_scan.hpp>
#include <randassay/view.hpp>

#include "stats/order/gpu_order.hpp"
#include "stats/sketch/sketch.hpp"

namespace randassay::stats {

class GpuSketch {
 public:
  explicit GpuSketch(Sketch& sketch);

  // Adds device values, as sketch_on_cpu() adds host values.
  void add(std::uint64_t first, View values);

  // Makes and adds the windows from `start` up to `windows`, and returns where it ended: `advance`
  // is told of each batch of values, and ends the run by returning false.
  std::uint64_t add_fused(const FusedScan& scan, std::uint64_t start, std::uint64_t windows,
                          const std::function<bool(std::uint64_t)>& advance);

  // Moves the counts so far to the sketch, which can then be saved or finished.
  void collect();

 private:
  // The watched windows of one launch.
  static constexpr std::size_t kMostWatched = 1 << 15;

  // The anchors follow this, in the same allocation.
  struct State {
    Tally tally;
    Count residues[kResidueCounters];
    Count anchor_count;
    Tally discarded;  // Takes the counts of a scan that is repeated for its anchors.
    std::int8_t scores[kMaxBins];
    WindowSums window_sums[kMostWatched];
  };

  State* state() { return reinterpret_cast<State*>(memory_.data()); }
  const Plan& plan() const { return sketch_.plan(); }
  Tally* tally() { return &state()->tally; }
  AnchorList anchor_list() {
    return {reinterpret_cast<Anchor*>(state() + 1), &state()->anchor_count,
            plan().anchors ? kMaxAnchors : 0};
  }
  void scan(std::uint64_t first, const View& windows, Tally* into);
  // Where a scan is to write its scores, or null if none are needed.
  void* room_for_scores(std::size_t size);
  // Moves the anchors of the last scan to the sketch. False if there were too many.
  bool collect_anchors(std::uint32_t threshold);
  // What follows the scan of the windows [first, end): the costly counts of those that are watched,
  // and the counts of their scores' order. If `packed`, `windows` has the watched ones alone.
  void watch_and_order(std::uint64_t first, std::uint64_t end, View windows, bool packed);

  Sketch& sketch_;
  int multiprocessors_;
  Buffer<std::byte> memory_;
  GpuOrder order_;
  Buffer<Anchor> copied_anchors_;
};

}  // namespace randassay::stats
