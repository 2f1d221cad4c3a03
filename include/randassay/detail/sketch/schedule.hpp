// Which values get the costly checks. It depends on a value's index alone, so a file, a pipe and a
// GPU buffer are sampled alike.
#pragma once

#include <cstdint>

#include <randassay/portability.hpp>

namespace randassay::stats {

// Values are sketched a window at a time, and within it a group at a time.
inline constexpr int kWindow = 1 << 14;
inline constexpr int kGroup = 16;

// The checks of near lags watch every window of the first 2^24 values. After those they watch one
// window in each stretch of 4, then of 8, and so on to 64, at a place that varies so as to fit no
// period.
inline constexpr std::uint64_t kAlwaysWatched = 1024;
inline constexpr std::uint64_t kStretchesPerOctave = 256;
inline constexpr int kLastOctave = 4;

// The window that is watched `rank`th.
RANDASSAY_HOST_DEVICE inline std::uint64_t watched_window(std::uint64_t rank) {
  if (rank < kAlwaysWatched) return rank;
  const std::uint64_t later = rank - kAlwaysWatched;
  const std::uint64_t octaves = later / kStretchesPerOctave;
  const std::uint64_t octave = octaves < kLastOctave ? octaves : kLastOctave;
  const std::uint64_t stretch = (kAlwaysWatched / kStretchesPerOctave) << octave;
  const std::uint64_t place = (rank * 0x9E3779B97F4A7C15U >> 32) * stretch >> 32;
  return (kAlwaysWatched << octave) + (later - octave * kStretchesPerOctave) * stretch + place;
}

// How many windows before this one are watched.
RANDASSAY_HOST_DEVICE inline std::uint64_t watched_before(std::uint64_t window) {
  if (window < kAlwaysWatched) return window;
  int octave = 0;
  while (octave < kLastOctave && window >= kAlwaysWatched << (octave + 1)) ++octave;
  const std::uint64_t stretch = (kAlwaysWatched / kStretchesPerOctave) << octave;
  const std::uint64_t rank = kAlwaysWatched + octave * kStretchesPerOctave +
                             (window - (kAlwaysWatched << octave)) / stretch;
  return watched_window(rank) < window ? rank + 1 : rank;
}

RANDASSAY_HOST_DEVICE inline bool is_watched(std::uint64_t window) {
  return watched_window(watched_before(window)) == window;
}

// The low-bit check sees this many values at the start of each watched window.
inline constexpr int kLowBitValues = 1024;

// An anchor is a place where the next eight bytes hash below this threshold, so both copies of
// anything repeated are kept or neither is. A run of n values keeps at most about 2^16.
inline std::uint32_t anchor_threshold(std::uint64_t n) {
  std::uint32_t threshold = 1U << 28;
  for (std::uint64_t reach = 1 << 20; reach < n && threshold > 1; reach *= 2) threshold /= 2;
  return threshold;
}

inline constexpr std::uint32_t kHashLow = 0x9E3779B1U;
inline constexpr std::uint32_t kHashHigh = 0x85EBCA6BU;
inline constexpr std::uint32_t kHashOffset = 0xC2B2AE35U;

RANDASSAY_HOST_DEVICE inline std::uint32_t anchor_hash(std::uint64_t bytes) {
  return static_cast<std::uint32_t>(bytes) * kHashLow +
         static_cast<std::uint32_t>(bytes >> 32) * kHashHigh + kHashOffset;
}

}  // namespace randassay::stats
