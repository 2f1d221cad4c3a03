#include "stats/order/head_searches.hpp"

#include <algorithm>

#include "support/threads.hpp"

namespace randassay::stats {

void HeadSearches::start_ahead(unsigned workers) {
  ahead_ = std::async(std::launch::async, [&head = head_, workers] {
    const unsigned for_tuples = workers / 4;
    Found found;
    for_each_task(2, for_tuples == 0 ? 1 : 2, [&](std::size_t task) {
      if (task == 0) found.lanes = find_odd_lanes(head, Head::kMarked, workers - for_tuples);
      if (task == 1) found.tuples = search_tuples(head.scores(), true, std::max(for_tuples, 1U));
    });
    return found;
  });
}

}  // namespace randassay::stats
