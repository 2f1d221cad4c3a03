#include "stats/order/neighbours.hpp"

#include <algorithm>

#include "stats/order/score_loops.hpp"

namespace randassay::stats {
namespace {

using std::size_t, std::uint64_t;

// Below this period, stretches of paired values are too short for vectors, and a mask is faster.
constexpr uint64_t kShortPeriod = 1024;
constexpr size_t kMaskedPiece = 4096;

}  // namespace

template <class Use>
void Neighbours::for_each_paired(uint64_t first, uint64_t end, Use use) const {
  const uint64_t stride = layout_.stride;
  const uint64_t period = layout_.period();
  while (first < end) {
    const uint64_t to_next_period = period - first % period;
    if (!layout_.is_first() && to_next_period <= stride) {  // The last index has no next.
      first += to_next_period;
    } else if (first % stride >= width_) {
      first += stride - first % stride;
    } else {
      uint64_t count = std::min<uint64_t>(end - first, kScoreBlock);
      if (!layout_.is_first()) count = std::min(count, to_next_period - stride);
      if (width_ < stride) count = std::min(count, width_ - first % stride);
      use(first, count);
      first += count;
    }
  }
}

Neighbours::Neighbours(AxisLayout layout, uint64_t width)
    : layout_(layout), width_(std::min(width, layout.stride)) {
  if (layout.is_first() || layout.period() >= kShortPeriod) return;
  mask_.resize(layout.period() + kMaskedPiece);
  for_each_paired(0, mask_.size(),
                  [&](uint64_t start, size_t count) { std::fill_n(&mask_[start], count, -1); });
}

void Neighbours::add(uint64_t first, Scores scores) {
  const uint64_t stride = layout_.stride;
  const size_t inner = scores.size() - std::min<uint64_t>(stride, scores.size());
  PairSums sums;
  if (mask_.empty()) {
    for_each_paired(first, first + inner, [&](uint64_t start, size_t count) {
      sums += sum_pairs(scores.subspan(start - first, count), &scores[start - first + stride]);
    });
  } else {
    for (size_t at = 0; at < inner; at += kMaskedPiece) {
      sums += sum_pairs(scores.subspan(at, std::min(kMaskedPiece, inner - at)),
                        &scores[at + stride], &mask_[(first + at) % layout_.period()]);
    }
  }
  add_sums(sums);
  add_edges(first, scores.size(),
            [&](uint64_t offset, size_t count) { return scores.subspan(offset, count); });
}

void Neighbours::add_sums(const PairSums& sums) {
  const std::scoped_lock lock(mutex_);
  sums_ += sums;
}

void Neighbours::add_edges(uint64_t first, uint64_t size,
                           const std::function<Scores(uint64_t, size_t)>& read) {
  const uint64_t edge = std::min(layout_.stride, size);
  // A value's earlier partner may lie before the run's start, so it is sought one period on.
  const uint64_t ahead = layout_.period() - layout_.stride;
  for_each_paired(first + ahead, first + ahead + edge, [&](uint64_t start, size_t count) {
    meet(kLater, start - ahead, read(start - ahead - first, count));
  });
  for_each_paired(first + size - edge, first + size, [&](uint64_t start, size_t count) {
    meet(kEarlier, start + layout_.stride, read(start - first, count));
  });
}

void Neighbours::meet(Role role, uint64_t key, Scores scores) {
  const Role other_role = role == kEarlier ? kLater : kEarlier;
  const auto wait = [&](Role as, uint64_t at, Scores some) {
    if (!some.empty()) waiting_[as].try_emplace(at, some.begin(), some.end());
  };
  auto& others = waiting_[other_role];
  const std::scoped_lock lock(mutex_);
  while (!scores.empty()) {
    auto found = others.upper_bound(key);
    if (found != others.begin() && std::prev(found)->first + std::prev(found)->second.size() > key)
      --found;
    if (found == others.end() || found->first >= key + scores.size()) break;
    const auto other = others.extract(found);
    const Scores theirs = other.mapped();
    const uint64_t from = std::max(key, other.key());
    const uint64_t to = std::min(key + scores.size(), other.key() + theirs.size());
    const Scores x = scores.subspan(from - key, to - from);
    const Scores y = theirs.subspan(from - other.key(), to - from);
    sums_ += role == kEarlier ? sum_pairs(x, y.data()) : sum_pairs(y, x.data());
    wait(other_role, other.key(), theirs.first(from - other.key()));
    wait(other_role, to, theirs.subspan(to - other.key()));
    wait(role, key, scores.first(from - key));
    scores = scores.subspan(to - key);
    key = to;
  }
  wait(role, key, scores);
}

uint64_t Neighbours::pairs(uint64_t first, uint64_t end) const {
  const auto paired_before = [&](uint64_t place) {
    const uint64_t run = place / layout_.stride;
    const uint64_t in_run = std::min(place % layout_.stride, width_);
    if (layout_.is_first()) return run * width_ + in_run;
    const bool is_last = run % layout_.length == layout_.length - 1;
    return (run - run / layout_.length) * width_ + (is_last ? 0 : in_run);
  };
  if (end - first <= layout_.stride) return 0;
  return paired_before(end - layout_.stride) - paired_before(first);
}

void Neighbours::save(Saver& saver) const {
  saver(sums_);
  for (const auto& of_role : waiting_) {
    saver(uint64_t{of_role.size()});
    for (const auto& [key, scores] : of_role) saver(key, scores);
  }
}

void Neighbours::merge(Loader& loader, uint64_t shift) {
  PairSums sums;
  loader(sums);
  add_sums(sums);
  for (const Role role : {kEarlier, kLater}) {
    uint64_t pieces = 0;
    for (loader(pieces); pieces > 0; --pieces) {
      uint64_t key = 0;
      std::vector<std::int8_t> scores;
      loader(key, scores);
      meet(role, key + shift, scores);
    }
  }
}

}  // namespace randassay::stats
