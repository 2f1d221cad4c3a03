#include "commands/audit/score_sketch.hpp"

#include <algorithm>

#include "device/workspace.hpp"

namespace randassay::commands {

void ScoreSketch::add(unsigned worker, std::uint64_t first, const View& scores) {
  const std::size_t head = std::min<std::size_t>((unit_ - first % unit_) % unit_, scores.size());
  const std::size_t whole = (scores.size() - head) / unit_ * unit_;
  hold(worker, first, scores.subview(0, head));
  if (whole != 0)
    counts_.add(worker, first + head, contiguous(scores.subview(head, whole), memory()));
  hold(worker, first + head + whole, scores.subview(head + whole, unit_));
}

void ScoreSketch::add_all_of(ScoreSketch& other) {
  counts_.merge(other.counts_.save(), 0);
  for (const auto& [start, unit] : other.waiting_)
    hold(0, start, unit.scores.view().subview(0, unit.filled));
}

// The scores lie within one unit, which is counted once it is full.
void ScoreSketch::hold(unsigned worker, std::uint64_t first, const View& scores) {
  if (scores.empty()) return;
  const std::uint64_t start = first / unit_ * unit_;
  std::unique_lock lock(mutex_);
  Unit& unit = waiting_[start];
  if (unit.filled == 0)
    unit.scores =
        blocks_.on_device ? device::borrow_array(Type::f32, unit_) : Array(Type::f32, {unit_});
  gather(scores, 0, scores.size(), static_cast<float*>(unit.scores.writable()) + (first - start),
         memory());
  unit.filled += scores.size();
  if (unit.filled < unit_) return;
  const Array full = waiting_.extract(start).mapped().scores;
  lock.unlock();
  counts_.add(worker, start, full);
}

void ScoreSketch::count_waiting() {
  for (const auto& [start, unit] : waiting_)
    counts_.add(0, start, unit.scores.view().subview(0, unit.filled));
}

}  // namespace randassay::commands
