#include "stats/streams/loops.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "support/registers.hpp"
#include "support/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stats/streams/loops.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace randassay::stats::streams::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using std::int16_t, std::int32_t, std::size_t, std::uint64_t;

// NOLINTBEGIN(misc-definitions-in-headers): this file is included once for each target.

std::array<uint64_t, 64> set_bits(const uint64_t* a, const uint64_t* b, size_t count) {
  const hn::CappedTag<uint64_t, 8> d;
  const size_t lanes = hn::Lanes(d);
  std::array<uint64_t, 64> ones{};
  size_t i = 0;
  while (i + lanes <= count) {
    // Byte k of bytes[n] counts bit 8k + n. A byte can count 255 words.
    hn::Vec<decltype(d)> bytes[8];
    for (auto& each : bytes) each = hn::Zero(d);
    const size_t stop = std::min(count, i + 255 * lanes);
    for (; i + lanes <= stop; i += lanes) {
      auto words = hn::Xor(hn::LoadU(d, a + i), hn::LoadU(d, b + i));
      for (auto& each : bytes) {
        each = hn::Add(each, hn::And(words, hn::Set(d, 0x0101010101010101)));
        words = hn::ShiftRight<1>(words);
      }
    }
    for (unsigned n = 0; n < 8; ++n) {
      uint64_t stored[8];
      hn::StoreU(bytes[n], d, stored);
      for (size_t k = 0; k < 8 * lanes; ++k)
        ones[k % 8 * 8 + n] += stored[k / 8] >> k % 8 * 8 & 0xFF;
    }
  }
  for (; i < count; ++i) {
    for (unsigned bit = 0; bit < 64; ++bit) ones[bit] += (a[i] ^ b[i]) >> bit & 1;
  }
  return ones;
}

#if HWY_TARGET == HWY_SCALAR  // One lane cannot hold a pair.

int32_t products(const DrawPairs* a, const DrawPairs* b, size_t count, PanelSums& sums) {
  int32_t largest = 0;
  for (size_t j = 0; j < kPanel; ++j) {
    std::array<int32_t, kPanel> row{};
    for (size_t k = 0; k < count; ++k) {
      for (size_t i = 0; i < kPanel; ++i)
        row[i] += a[k].of[i][0] * b[k].of[j][0] + a[k].of[i][1] * b[k].of[j][1];
    }
    sums[j] = row;
    for (const int32_t sum : row) largest = std::max(largest, std::abs(sum));
  }
  return largest;
}

#else

int32_t products(const DrawPairs* a, const DrawPairs* b, size_t count, PanelSums& sums) {
  const hn::CappedTag<int32_t, kPanel / 2> ints;
  const hn::Repartition<int16_t, decltype(ints)> shorts;
  const size_t lanes = hn::Lanes(ints);
  // Two vectors of `a` meet four streams of `b`, so that all their sums stay in registers.
  constexpr size_t kTile = 8;
  auto largest = hn::Zero(ints);
  for (size_t i = 0; i < kPanel; i += 2 * lanes) {
    for (size_t j = 0; j < kPanel; j += kTile / 2) {
      hn::Vec<decltype(ints)> first[kTile];
      hn::Vec<decltype(ints)> second[kTile];
      HWY_UNROLL(8)
      for (size_t t = 0; t < kTile; ++t) first[t] = second[t] = hn::Zero(ints);
      for (size_t k = 0; k < count; ++k) {
        HWY_UNROLL(8)
        for (size_t t = 0; t < kTile; ++t) {
          int32_t pair = 0;
          std::memcpy(&pair, b[k].of[j + t / 2], sizeof pair);
          first[t] = hn::ReorderWidenMulAccumulate(
              ints, hn::LoadU(shorts, a[k].of[i + t % 2 * lanes]),
              hn::BitCast(shorts, hn::Set(ints, pair)), first[t], second[t]);
#if HWY_TARGET != HWY_EMU128
          hold_in_register(first[t]);  // GCC would multiply all first, and run out of registers.
#endif
        }
      }
      HWY_UNROLL(8)
      for (size_t t = 0; t < kTile; ++t) {
        const auto sum = hn::RearrangeToOddPlusEven(first[t], second[t]);
        hn::StoreU(sum, ints, &sums[j + t / 2][i + t % 2 * lanes]);
        largest = hn::Max(largest, hn::Abs(sum));
      }
    }
  }
  return hn::GetLane(hn::MaxOfLanes(ints, largest));
}

#endif

std::array<int16_t, kCoefficients> near_zero(const NeighbourDraws* draws, size_t count,
                                             const int* coefficients, PanelCounts& counts) {
  const hn::CappedTag<int16_t, kPanel> d;
  // The sums start so far round that those which count are the lowest.
  const auto origin = hn::Set(d, INT16_MIN + 0x800);
  const auto limit = hn::Set(d, INT16_MIN + 0x1000);
  const auto factor = [&](int coefficient)
                          HWY_ATTR { return hn::Set(d, static_cast<int16_t>(coefficient)); };
  for (size_t s = 0; s < kPanel; s += hn::Lanes(d)) {
    hn::Vec<decltype(d)> found[kCoefficients];
    for (auto& each : found) each = hn::Zero(d);
    for (size_t draw = 0; draw < count; ++draw) {
      const auto last = hn::LoadU(d, &draws[draw][s + kNeighbours - 1]);
      auto sum = hn::Sub(origin, hn::Mul(last, factor(kLargestCoefficient)));
      for (size_t k = 0; k + 1 < kNeighbours; ++k)
        sum = hn::Add(sum, hn::Mul(hn::LoadU(d, &draws[draw][s + k]), factor(coefficients[k])));
      for (auto& each : found) {
        each = hn::Sub(each, hn::VecFromMask(d, hn::Lt(sum, limit)));
        sum = hn::Add(sum, last);
      }
    }
    for (size_t k = 0; k < kCoefficients; ++k) hn::StoreU(found[k], d, &counts[k][s]);
  }
  std::array<int16_t, kCoefficients> largest{};
  for (size_t k = 0; k < kCoefficients; ++k) {
    for (const int16_t one : counts[k]) largest[k] = std::max(largest[k], one);
  }
  return largest;
}

// NOLINTEND(misc-definitions-in-headers)

}  // namespace randassay::stats::streams::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace randassay::stats::streams {

HWY_EXPORT(set_bits);
HWY_EXPORT(products);
HWY_EXPORT(near_zero);

std::array<std::uint64_t, 64> count_set_bits(const std::uint64_t* a, const std::uint64_t* b,
                                             std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(set_bits)(a, b, count);
}

std::int32_t multiply_panels(const DrawPairs* a, const DrawPairs* b, std::size_t count,
                             PanelSums& sums) {
  return HWY_DYNAMIC_DISPATCH(products)(a, b, count, sums);
}

std::array<std::int16_t, kCoefficients> count_near_zero(const NeighbourDraws* draws,
                                                        std::size_t count, const int* coefficients,
                                                        PanelCounts& counts) {
  return HWY_DYNAMIC_DISPATCH(near_zero)(draws, count, coefficients, counts);
}

}  // namespace randassay::stats::streams
#endif
