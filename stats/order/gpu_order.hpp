// Fills OrderCounts on the GPU, with the counts that the CPU would get.
//
// A run comes in chunks of whole windows. The kernel that scans a chunk folds its scores and sums
// its windows. It stores the scores only if the chunk has axes, or lies in the first part of the
// run, and other kernels then sum those. The host joins each chunk to its neighbours, from the
// scores at its edges, while the GPU works on the next.
#pragma once

#include <cstdint>
#include <unordered_map>

#include <randassay/detail/sketch/score_targets.hpp>

#include "device/workspace.hpp"
#include "stats/order/host_tasks.hpp"
#include "stats/order/order_counts.hpp"

namespace randassay::stats {

// Where the sums of runs go: run r adds to sums[(r - first_run) mod cycle], if there is one.
struct RunTable {
  std::uint64_t stride;
  std::uint64_t first_run;
  std::uint64_t cycle;
  std::uint64_t size;
  ScoreSums* sums;
};

// Each chunk takes these calls in turn: begin(), the launch of its scan, sum() and add_stored().
class GpuOrder {
 public:
  // Of a scan of stored values. A fused sampler needs more to keep the GPU busy.
  static constexpr std::size_t kLongestChunk = std::size_t{1} << 30;

  explicit GpuOrder(int multiprocessors) : multiprocessors_(multiprocessors) {}

  // The most values that a scan of stored values may take from the one numbered `first`.
  static std::size_t longest_chunk(const OrderCounts& counts, std::uint64_t first);

  ScoreTargets begin(const OrderCounts& counts, std::uint64_t first, std::size_t size,
                     FoldPacking packing);
  // Launches kernels, and does not wait for them.
  void sum(OrderCounts& counts, HostTasks& tasks);
  // Adds what the host must wait for: the sums of the axes, or all of a short chunk.
  void add_stored(OrderCounts& counts);

  // Adds the tasks that bring `counts` up to date, with the sums that are still on the GPU.
  void collect(OrderCounts& counts, HostTasks& tasks);

 private:
  struct Chunk {
    const std::int8_t* scores;
    std::uint64_t first;
    std::size_t size;
  };

  // The neighbours along one axis, in chunks that have followed each other from `first` to `end`.
  // They stay on the GPU, since a stride may be as long as a chunk.
  struct OpenPairs {
    std::uint64_t first = 0;
    std::uint64_t end = 0;
    device::Workspace<PairSums> sums;
    // The paired scores of the first stride and of the last, each at its place in its run.
    device::Workspace<std::int8_t> edges[2];
  };

  void unpack_folds(std::uint64_t from_origin);
  void mark_head(Head& head, std::uint64_t from_origin, HostTasks& tasks);
  // Returns the records, by doublings, length and oddity.
  const Count* scan_fine_scales(std::size_t size);
  // The table on the GPU that stands for `indices`.
  RunTable table_for(const IndexSums& indices);
  void add_rows(RowExtremes& rows, Chunk whole);
  void add_neighbours(Neighbours& neighbours, Chunk chunk);
  void collect_pairs(Neighbours& neighbours, HostTasks& tasks);

  // Device memory for one step's use.
  template <class T>
  T* scratch(std::size_t count);

  int multiprocessors_;

  // The chunk in hand.
  Chunk chunk_{};
  FoldPacking packing_{};
  ScoreTargets targets_;

  device::Workspace<std::int8_t> scores_;
  device::Workspace<Count> packed_folds_;
  device::Workspace<std::byte> scratch_;
  device::Workspace<std::int8_t> last_edge_;
  device::Workspace<UnitSums> windows_;
  // These are empty until there is something to sum, and again once that is collected.
  device::Workspace<std::uint32_t> folds_;
  // By the table that they are for. A std::map here crashes the hipcc of ROCm 5.2.
  std::unordered_map<const IndexSums*, device::Workspace<ScoreSums>> tables_;
  std::unordered_map<const Neighbours*, OpenPairs> pairs_;
};

}  // namespace randassay::stats
