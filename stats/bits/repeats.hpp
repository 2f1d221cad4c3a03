// Tests that sort n keys, uniform on k values, and count equal neighbours. Counts add up over
// samples, and their tails are Chernoff bounds that hold at every n and k.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <randassay/portability.hpp>

#include "stats/bits/martingales.hpp"

namespace randassay::stats::bits {

// Keys that equal an earlier one (Knuth, TAOCP 2, 3.3.2 I). After c collisions, key j collides with
// chance (j - 1 - c) / k, which bounds both tails by Poisson's. Too few show up a permutation.
struct Collisions {
  std::size_t keys;
  int bits;

  static constexpr std::size_t counters() { return 1; }
  std::size_t least_bytes() const { return 8 * keys; }

  template <class Key>
  RANDASSAY_HOST_DEVICE static bool counts(const Key* sorted, std::size_t i) {
    return i > 0 && sorted[i] == sorted[i - 1];
  }

  TestOutcome judge(std::span<const std::uint64_t> tally, std::uint64_t samples) const;
};

// On a view of Fingerprint, equal keys show a stretch of the stream that comes twice.
struct Replays : Collisions {
  TestOutcome judge(std::span<const std::uint64_t> tally, std::uint64_t samples) const;
};

// Equal spacings between sorted keys (Marsaglia, "A current view of random number generators",
// 1985; L'Ecuyer and Simard, 2001, for lattices).
//
// Only disjoint pairs of non-zero spacings count, because that gives a proof in place of the
// Poisson approximation. The spacings of m distinct keys are a uniform composition of k, so r given
// pairs are all equal with chance at most (m / 2(k - m))^r. The count's factorial moments are then
// at most those of a Poisson variable with mean n^3 / 4(k - n). Only the upper tail is judged. A
// lattice so coarse that keys coincide leaves few spacings, so their collisions are judged too.
struct Birthday {
  std::size_t keys;
  int bits;

  static constexpr std::size_t counters() { return 2; }  // Equal spacings, and equal keys.
  std::size_t least_bytes() const { return 8 * keys; }

  // Pairs the first two of a run of equal spacings, and the rest by their index.
  template <class Key>
  RANDASSAY_HOST_DEVICE static bool counts(const Key* sorted, std::size_t i) {
    const Key spacing = sorted[i];
    if (i == 0 || spacing != sorted[i - 1] || spacing == 0) return false;
    return i == 1 || sorted[i - 2] != spacing || (i % 2 == 1 && sorted[i - 3] == spacing);
  }

  TestOutcome judge(std::span<const std::uint64_t> tally, std::uint64_t samples) const;
};

// Relations x[n] = ±x[n - r] ± x[n - s], with or without carries, at any two lags within a window.
//
// Where the oldest term has a zero byte, that byte of the other two agrees up to sign. So each of
// 32 windows starts after a zero byte, and each distance from the start gets a key of two bits of
// magnitude from every window: a relation makes two keys equal. Under the null the windows start at
// stopping times and do not overlap, so the keys are independent and uniform, as for Collisions.
struct Recurrence {
  static constexpr unsigned kWindows = 32;
  static constexpr std::size_t kSearch = 2048;  // Bytes in which to look for the zero.
  std::size_t window;

  static constexpr std::size_t counters() { return 1; }
  std::size_t least_bytes() const { return kWindows * window; }
  RANDASSAY_HOST_DEVICE std::size_t keys() const { return window - kSearch; }

  RANDASSAY_HOST_DEVICE std::size_t start(const std::uint8_t* view, unsigned index) const {
    std::size_t at = 0;
    while (at + 1 < kSearch && view[index * window + at] != 0) ++at;
    return index * window + at + 1;
  }

  RANDASSAY_HOST_DEVICE static std::uint64_t extend(std::uint64_t key, std::uint8_t byte) {
    const std::uint8_t magnitude = byte < 0x80 ? byte : ~byte;
    return key << 2 | magnitude >> 5;
  }

  TestOutcome judge(std::span<const std::uint64_t> tally, std::uint64_t samples) const;
};

}  // namespace randassay::stats::bits
