// Generation fused with the sketch: values are counted in the registers where they are made, and
// only their scores and the watched windows are stored. For .hip files.
//
// Each thread makes one window. A sampler has a Value type, open(window), which gives a state, and
// draw(state, Value (&)[N]).
#pragma once

#include <cstdint>

#include <randassay/detail/sketch/block_scanner.hpp>
#include <randassay/detail/sketch/fused_scan.hpp>

namespace randassay::stats {

template <class Sampler, class T = typename Sampler::Value>
__global__ void __launch_bounds__(kScanThreads, 2)
    scan_draws(ScanTarget<T> target, Sampler sampler, std::uint64_t first, std::uint64_t end,
               Group<T>* watched, ScoreGroup* scores) {
  constexpr int kGroups = kWindow / kGroup;
  BlockScanner<T> scanner(target);
  const std::uint64_t window = first + blockIdx.x * blockDim.x + threadIdx.x;
  if (window < end) {
    Group<T>* kept = is_watched(window)
                         ? watched + (watched_before(window) - watched_before(first)) * kGroups
                         : nullptr;
    ScoreGroup* scored = scores != nullptr ? scores + (window - first) * kGroups : nullptr;
    auto state = sampler.open(window);
    for (int i = 0; i < kGroups; ++i) {
      Group<T> group;
      sampler.draw(state, group.values);
      if (kept != nullptr) kept[i] = group;
      scanner.scan(group, window * kWindow + i * kGroup, scored != nullptr ? scored + i : nullptr,
                   [sampler, state]() mutable {
                     Group<T> next;
                     sampler.draw(state, next.values);
                     return next;
                   });
    }
  }
  scanner.flush();
}

template <class Sampler>
FusedScan fuse(const Sampler& sampler) {
  using T = typename Sampler::Value;
  return [sampler](const FusedBatch& batch) {
    const unsigned blocks = device::blocks_for(batch.end - batch.first, kScanThreads);
    device::launch(scan_draws<Sampler>, {blocks, kScanThreads, kScanSharedBytes},
                   std::any_cast<ScanTarget<T>>(batch.target), sampler, batch.first, batch.end,
                   static_cast<Group<T>*>(batch.watched), static_cast<ScoreGroup*>(batch.scores));
  };
}

}  // namespace randassay::stats
