// Has other threads count full blocks on the host, while the calling thread fills the next.
#pragma once

#include <cstdint>
#include <deque>
#include <future>
#include <mutex>
#include <vector>

#include <randassay/array.hpp>

#include "runs/accumulator.hpp"

namespace randassay {

class BlockQueue {
 public:
  explicit BlockQueue(Accumulator& counts)
      : counts_(counts), helpers_(counts.blocks().workers - 1) {}

  // Takes a block whose first value has that number. If the other threads are behind, it is counted
  // here and now. Returns a block that has been counted, to be filled again, or an empty array.
  Array push(Array block, std::uint64_t first);

  // Waits until every block is counted. The accumulator must not be used otherwise before that.
  void finish();

 private:
  struct Job {
    Array block;
    std::uint64_t first;
  };
  struct Helper {
    bool busy = false;
    std::future<void> running;
  };

  // Counts blocks until there are none.
  void work(unsigned worker);

  Accumulator& counts_;
  std::mutex mutex_;
  std::deque<Job> jobs_;
  std::vector<Array> counted_;
  std::vector<Helper> helpers_;  // Last, so that their threads end before the rest is destroyed.
};

}  // namespace randassay
