#include "stats/sketch/anchors.hpp"

#include <algorithm>
#include <vector>

namespace randassay::stats {

void AnchorSet::reach(std::uint64_t n) {
  const std::uint32_t wanted = anchor_threshold(n);
  if (wanted >= for_length_) return;
  const std::scoped_lock lock(mutex_);
  for_length_ = std::min<std::uint32_t>(for_length_, wanted);
  drop_those_above_threshold();
}

void AnchorSet::add(std::span<const Anchor> anchors, std::uint64_t shift) {
  if (anchors.empty()) return;
  const std::scoped_lock lock(mutex_);
  reserve(std::min(size_ + anchors.size(), kMaxAnchors + 1));
  for (Anchor anchor : anchors) {
    if (anchor_hash(anchor.bytes[0]) >= threshold()) continue;
    anchor.index += shift;
    slots_.data()[size_++] = anchor;
    while (size_ > kMaxAnchors) {
      for_room_ = threshold() / 2;
      drop_those_above_threshold();
    }
  }
}

void AnchorSet::overflow_at(std::uint32_t threshold) {
  const std::scoped_lock lock(mutex_);
  for_room_ = std::min<std::uint32_t>(for_room_, threshold / 2);
  drop_those_above_threshold();
}

void AnchorSet::prepare(std::size_t count) {
  const std::scoped_lock lock(mutex_);
  if (count <= slots_.size()) return;
  reserve(count);
  std::fill(slots_.data() + size_, slots_.data() + count, Anchor{});
}

// Long runs all keep about 2^16, and get their memory in one piece.
void AnchorSet::reserve(std::size_t count) {
  if (count <= slots_.size()) return;
  constexpr std::size_t kShortRun = 1 << 12;
  constexpr std::size_t kLongRun = 1 << 17;
  Buffer<Anchor> larger(
      count <= kShortRun ? kShortRun : (count <= kLongRun ? kLongRun : kMaxAnchors + 1),
      Memory::host);
  std::copy_n(slots_.data(), size_, larger.data());
  slots_ = std::move(larger);
}

void AnchorSet::drop_those_above_threshold() {
  const auto is_above = [limit = threshold()](const Anchor& one) {
    return anchor_hash(one.bytes[0]) >= limit;
  };
  size_ = std::remove_if(slots_.data(), slots_.data() + size_, is_above) - slots_.data();
}

std::optional<std::span<const Anchor>> AnchorSet::all() const {
  if (for_room_ < for_length_) return std::nullopt;
  return std::span(slots_.data(), size_);
}

void AnchorSet::save(Saver& saver) const {
  saver(std::uint64_t{size_}, std::span(slots_.data(), size_), for_length_.load(),
        for_room_.load());
}

void AnchorSet::merge(Loader& loader, std::uint64_t shift) {
  std::uint64_t count = 0;
  std::vector<Anchor> kept;
  loader(count, kept);
  // Checkpoints of format 1 end here. They have a count but no anchors if there were too many.
  std::uint32_t for_length = for_length_;
  std::uint32_t for_room = count == kept.size() ? UINT32_MAX : 0;
  if (!loader.ended()) loader(for_length, for_room);
  for_length_ = std::min<std::uint32_t>(for_length_, for_length);
  for_room_ = std::min<std::uint32_t>(for_room_, for_room);
  drop_those_above_threshold();
  add(kept, shift);
}

void AnchorSet::clear() {
  size_ = 0;
  for_room_ = UINT32_MAX;
}

}  // namespace randassay::stats
