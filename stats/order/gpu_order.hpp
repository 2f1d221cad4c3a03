// Fills OrderCounts from scores on the GPU, with the counts that the CPU would get.
//
// Kernels sum what lies within a chunk. The few scores at its edges, and those of the run's head,
// are copied to the host, whose code then joins the chunk to its neighbours. The host does its
// part of one chunk while the GPU works on the next.
#pragma once

#include <cstdint>
#include <functional>
#include <unordered_map>
#include <vector>

#include <randassay/buffer.hpp>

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

class GpuOrder {
 public:
  // The most scores in a chunk, but for those of a fused sampler, which needs more to be busy.
  static constexpr std::size_t kChunk = std::size_t{1} << 29;

  explicit GpuOrder(int multiprocessors) : multiprocessors_(multiprocessors) {}

  // Device memory for the scores of a chunk.
  std::int8_t* room(std::size_t size);
  // Adds the scores that were written there: whole windows, from the value numbered `first`.
  void add(OrderCounts& counts, std::uint64_t first, std::size_t size);
  // Brings `counts` up to date, with the sums that are still on the GPU.
  void collect(OrderCounts& counts);

 private:
  struct Chunk {
    const std::int8_t* scores;
    std::uint64_t first;
    std::size_t size;
  };

  void add_chunk(OrderCounts& counts, Chunk chunk);
  void add_stretches(OrderCounts& counts, Chunk chunk);
  // The table on the GPU that stands for `indices`.
  RunTable table_for(const IndexSums& indices);
  void add_rows(RowExtremes& rows, Chunk whole);
  void add_neighbours(Neighbours& neighbours, Chunk chunk);

  // Does what is left of the last chunk. To be called when the GPU has been given its next work.
  void catch_up(OrderCounts& counts);

  // A copy on the host, which lasts until the next.
  Scores read(Chunk chunk, std::uint64_t offset, std::size_t count);
  // Device memory for one step's use.
  template <class T>
  T* scratch(std::size_t count);

  int multiprocessors_;
  Buffer<std::int8_t> scores_;
  Buffer<std::byte> scratch_;
  std::vector<std::int8_t> copied_;
  std::function<void(Stretches&)> left_for_host_;
  // These are empty until there is something to sum, and again once that is collected.
  Buffer<std::uint32_t> folds_;
  // By the table that they are for. A std::map here crashes the hipcc of ROCm 5.2.
  std::unordered_map<const IndexSums*, Buffer<ScoreSums>> tables_;
};

}  // namespace randassay::stats
