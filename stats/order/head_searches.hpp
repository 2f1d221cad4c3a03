// The searches that need nothing of a run but its head. They are most of the work of judging it.
//
// The host has little to do while a GPU counts the rest of a run, and can then make them ahead. The
// results are the same.
#pragma once

#include <cstdint>
#include <future>

#include "stats/order/head.hpp"
#include "stats/order/odd_lanes.hpp"
#include "stats/order/tuple_search.hpp"

namespace randassay::stats {

class HeadSearches {
 public:
  explicit HeadSearches(const Head& head) : head_(head) {}

  // Starts them on other threads. The head must be full, and stay as it is until forget().
  void start_ahead(unsigned workers);
  // Waits for any that were started.
  void forget() { ahead_ = {}; }

  OddLanes odd_lanes(std::uint64_t size, unsigned workers) const {
    return ahead_.valid() ? ahead_.get().lanes : find_odd_lanes(head_, size, workers);
  }
  Tuples tuples(bool with_battery, unsigned workers) const {
    return ahead_.valid() && with_battery ? ahead_.get().tuples
                                          : search_tuples(head_.scores(), with_battery, workers);
  }

 private:
  struct Found {
    OddLanes lanes;
    Tuples tuples;
  };

  const Head& head_;
  std::shared_future<Found> ahead_;
};

}  // namespace randassay::stats
