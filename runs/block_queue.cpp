#include "runs/block_queue.hpp"

#include <algorithm>

namespace randassay {

Array BlockQueue::push(Array block, std::uint64_t first) {
  std::unique_lock lock(mutex_);
  if (jobs_.size() >= 2 * helpers_.size()) {
    lock.unlock();
    counts_.add(0, first, block);
    return block;
  }
  jobs_.push_back({std::move(block), first});
  if (const auto idle = std::ranges::find(helpers_, false, &Helper::busy); idle != helpers_.end()) {
    if (idle->running.valid()) idle->running.get();
    idle->running =
        std::async(std::launch::async, &BlockQueue::work, this, 1 + (idle - helpers_.begin()));
    idle->busy = true;
  }
  if (counted_.empty()) return {};
  block = std::move(counted_.back());
  counted_.pop_back();
  return block;
}

void BlockQueue::work(unsigned worker) {
  std::unique_lock lock(mutex_);
  while (!jobs_.empty()) {
    Job job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    counts_.add(worker, job.first, job.block);
    lock.lock();
    counted_.push_back(std::move(job.block));
  }
  if (worker != 0) helpers_[worker - 1].busy = false;
}

void BlockQueue::finish() {
  work(0);
  for (Helper& helper : helpers_) {
    if (helper.running.valid()) helper.running.get();
  }
}

}  // namespace randassay
