// The inner loops of the tests between streams, in the widest vectors that the processor has.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace randassay::stats::streams {

// How many of the words a[i] ^ b[i] have each bit set.
std::array<std::uint64_t, 64> count_set_bits(const std::uint64_t* a, const std::uint64_t* b,
                                             std::size_t count);

// The loops below take so many streams at once, one in each lane.
inline constexpr std::size_t kPanel = 32;

// Two consecutive draws of each stream of a panel.
struct alignas(64) DrawPairs {
  std::int16_t of[kPanel][2];
};
using PanelSums = std::array<std::array<std::int32_t, kPanel>, kPanel>;

// Sets sums[j][i] to the sum of products of stream i of `a` and stream j of `b`, over `count` pairs
// of draws, and returns the largest magnitude among them.
std::int32_t multiply_panels(const DrawPairs* a, const DrawPairs* b, std::size_t count,
                             PanelSums& sums);

inline constexpr std::size_t kNeighbours = 4;
inline constexpr int kLargestCoefficient = 3;
inline constexpr std::size_t kCoefficients = 2 * kLargestCoefficient + 1;

// One draw of a panel's streams and of those that follow it, as fractions of 2^16.
using NeighbourDraws = std::array<std::int16_t, kPanel + kNeighbours>;
using PanelCounts = std::array<std::array<std::int16_t, kPanel>, kCoefficients>;

// Counts the draws in which a combination of four neighbouring streams lies in [-1/32, 1/32) modulo
// 1. counts[k][s] is for those from stream s, with the three given coefficients and then
// k - kLargestCoefficient. Returns the largest count for each k.
std::array<std::int16_t, kCoefficients> count_near_zero(const NeighbourDraws* draws,
                                                        std::size_t count, const int* coefficients,
                                                        PanelCounts& counts);

}  // namespace randassay::stats::streams
