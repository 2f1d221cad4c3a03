// A GPU thread's part in scanning groups into its block's histogram, and scoring them. For .hip
// files.
#pragma once

#include <cstdint>

#include <randassay/detail/sketch/group.hpp>
#include <randassay/kernel.hpp>

namespace randassay::stats {

inline constexpr unsigned kScanThreads = 512;
inline constexpr std::size_t kScanSharedBytes = kMaxBins * (sizeof(unsigned) + 1);

// The scores of a group, a byte each.
struct alignas(16) ScoreGroup {
  int words[kGroup / 4];
};

template <class T>
struct ScanTarget {
  Rules<T> rules;
  Tally* tally;
  AnchorList anchors;
  const std::int8_t* scores;  // By bin, kMaxBins of them.
};

// Out of line and by value, so that the rare path costs the common one no registers.
// next() gives the group that follows, and is called only if the window has one.
template <class T, class Next>
__device__ __attribute__((noinline)) void scan_slowly(ScanTarget<T> target, Group<T> group,
                                                      std::uint64_t index,
                                                      typename Scanner<T>::Needs needs, Next next) {
  if (needs.inspection) inspect(target.rules, group.values, kGroup, index, *target.tally);
  if (!needs.anchors) return;
  const int available = kWindow - static_cast<int>(index % kWindow);
  const Group<T> both[2] = {group, available > kGroup ? next() : group};
  keep_anchors(target.rules, reinterpret_cast<const T*>(both), available, index, target.anchors);
}

// Every thread of the block must make one and flush it. A block counts under 2^32 values.
template <class T>
class BlockScanner {
 public:
  __device__ explicit BlockScanner(const ScanTarget<T>& target) : target_(target) {
    for (unsigned bin = threadIdx.x; bin < kMaxBins; bin += blockDim.x) {
      counts()[bin] = 0;
      scores()[bin] = static_cast<std::uint8_t>(target.scores[bin]);
    }
    __syncthreads();
  }

  // Writes the group's scores to `out`, unless that is null.
  template <class Next>
  __device__ void scan(const Group<T>& group, std::uint64_t index, ScoreGroup* out, Next next) {
    unsigned words[kGroup / 4] = {};
    const auto needs = scanner_.scan_fast(target_.rules, group.values, [&](int i, int bin) {
      atomicAdd(counts() + bin, 1U);
      words[i / 4] += unsigned{scores()[bin]} << 8 * (i % 4);
    });
    if (out != nullptr) *out = bit_cast<ScoreGroup>(words);
    if (needs.inspection || needs.anchors) scan_slowly(target_, group, index, needs, next);
  }

  __device__ void flush() {
    scanner_.flush(*target_.tally);
    __syncthreads();
    for (unsigned bin = threadIdx.x; bin < kMaxBins; bin += blockDim.x) {
      if (counts()[bin] != 0) add_to(target_.tally->sums.bins[bin], counts()[bin]);
    }
  }

 private:
  __device__ static unsigned* counts() { return device::shared_memory<unsigned>(); }
  __device__ static std::uint8_t* scores() {
    return reinterpret_cast<std::uint8_t*>(counts() + kMaxBins);
  }

  const ScanTarget<T>& target_;
  Scanner<T> scanner_;
};

}  // namespace randassay::stats
