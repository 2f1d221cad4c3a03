// The host's part of some work on the GPU: results to download, and tasks that add them to counts.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include "device/downloads.hpp"
#include "support/threads.hpp"

namespace randassay::stats {

class HostTasks {
 public:
  device::Downloads& downloads() { return downloads_; }

  // Tasks run at once, so those that write the same counts must lock them.
  void add(std::function<void()> task) { tasks_.push_back(std::move(task)); }

  // Downloads the items, and adds a task that calls `use` with a span of them.
  template <class T, class Use>
  void add(const T* items, std::size_t count, Use use) {
    add([use, copied = downloads_.start(items, count)] { use(copied); });
  }

  // Waits for the downloads, runs the tasks, and forgets both.
  void run(unsigned workers) {
    const auto tasks = std::exchange(tasks_, {});
    if (!tasks.empty()) downloads_.wait();
    for_each_task(tasks.size(), workers, [&](std::size_t task) { tasks[task](); });
    downloads_.clear();
  }

 private:
  device::Downloads downloads_;
  std::vector<std::function<void()>> tasks_;
};

}  // namespace randassay::stats
