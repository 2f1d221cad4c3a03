#define HWY_WANT_AVX3_DL  // For its products of bytes.

#include "stats/sketch/near_lags.hpp"

#include <algorithm>
#include <type_traits>

#include <randassay/detail/sketch/schedule.hpp>

#include "support/registers.hpp"
#include "support/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stats/sketch/near_lags.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace randassay::stats::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using std::int32_t;

// AVX-512 VNNI multiplies bytes and adds the products in one step. Other targets widen them first.
constexpr bool kInBytes = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL;
using Item = std::conditional_t<kInBytes, std::int8_t, std::int16_t>;

// A window's series, between zeros that let whole vectors run past its ends.
class PaddedSeries {
 public:
  static constexpr int kVector = 64;

  // No lag beyond `reach` may be taken.
  template <class ValueAt>
  PaddedSeries(int size, int reach, ValueAt value_at) : size_(size) {
    std::fill_n(values_, kVector, 0);
    for (int i = 0; i < size; ++i) values_[kVector + i] = static_cast<Item>(value_at(i));
    std::fill_n(values_ + kVector + size, reach + kVector, 0);
  }

  const Item* data() const { return values_ + kVector; }
  int size() const { return size_; }

 private:
  HWY_ALIGN_MAX Item values_[kWindow + kWindow / 2 + 2 * kVector];
  int size_;
};

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

// Here a vector is two values.
struct Two {
  int first;
  int second;
};
constexpr int lanes() { return 2; }
Two load(const Item* x) { return {x[0], x[1]}; }

struct ProductSum {
  int32_t sum = 0;

  void add(Two a, Two b) { sum += a.first * b.first + a.second * b.second; }
  int32_t total() const { return sum; }
};

Two as_later(Two x) { return x; }
Two all_of(int value) { return {value, value}; }
Two even_lanes(Two x) { return {x.first, 0}; }

#else

const hn::CappedTag<Item, PaddedSeries::kVector> items;
const hn::Repartition<int32_t, decltype(items)> ints;
using Items = hn::Vec<decltype(items)>;

HWY_INLINE int lanes() { return static_cast<int>(hn::Lanes(items)); }
HWY_INLINE Items load(const Item* x) {
  Items loaded = hn::LoadU(items, x);
  hold_in_register(loaded);
  return loaded;
}

struct ProductSum {
  HWY_INLINE ProductSum() : some(hn::Zero(ints)), others(hn::Zero(ints)) {}

  HWY_INLINE void add(Items a, Items b) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
    // Highway 1.0 has no such operation, and its target does not admit the intrinsic.
    auto sum = some;
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(b.raw), "v"(a.raw));
#else
    auto sum = hn::ReorderWidenMulAccumulate(ints, a, b, some, others);
    hold_in_register(sum);
#endif
    some = sum;
  }
  HWY_INLINE int32_t total() const {
    return hn::GetLane(hn::SumOfLanes(ints, hn::Add(some, others)));
  }

  hn::Vec<decltype(ints)> some;
  hn::Vec<decltype(ints)> others;
};

HWY_INLINE Items all_of(int value) { return hn::Set(items, static_cast<Item>(value)); }
// In a product of bytes the second factor has no sign, so 128 is added to it.
HWY_INLINE Items as_later(Items x) { return kInBytes ? hn::Xor(x, all_of(-128)) : x; }
HWY_INLINE Items even_lanes(Items x) {
  return hn::And(x, hn::BitCast(items, hn::Set(ints, kInBytes ? 0x00FF00FF : 0xFFFF)));
}

#endif

// Adds the products at kLags lags of the table, from its entry `first` on. With kFurther, it also
// adds those of the entries that are so many further on, whose lags are longer by as much. They
// share each load, since unaligned loads would otherwise take longer than the products.
//
// kFromZero says that the lags start at 0. It then also adds the products at lag 1 from even
// places, and returns the series' total.
template <int kLags, int kFurther, bool kFromZero>
HWY_NOINLINE int32_t add_products(const PaddedSeries& series, int first, Sums& sums) {
  const Item* x = series.data();
  const Item* later[kLags];
  for (int k = 0; k < kLags; ++k)
    later[k] = x + (kFromZero ? k : std::min(lag_at(first + k).distance, series.size()));
  ProductSum near[kLags];
  ProductSum further[kLags];
  ProductSum from_even;
  // The sums of the first factors.
  ProductSum of_near;
  ProductSum of_further;
  ProductSum of_even;
  for (int i = 0, end = series.size() - lag_at(first).distance; i < end; i += lanes()) {
    const auto here = load(x + i);
    const auto before = kFurther != 0 ? load(x + i - kFurther) : here;
    if (kInBytes || kFromZero) of_near.add(here, all_of(1));
    if (kInBytes && kFurther != 0) of_further.add(before, all_of(1));
    if (kInBytes && kFromZero) of_even.add(even_lanes(here), all_of(1));
#pragma GCC unroll 8
    for (int k = 0; k < kLags; ++k) {
      const auto y = as_later(kFromZero && k == 0 ? here : load(later[k] + i));
      near[k].add(here, y);
      if (kFurther != 0) further[k].add(before, y);
      if (kFromZero && k == 1) from_even.add(even_lanes(here), y);
    }
  }
  constexpr int kAdded = kInBytes ? 128 : 0;
#pragma GCC unroll 8
  for (int k = 0; k < kLags; ++k) {
    sums.products[first + k] += near[k].total() - kAdded * of_near.total();
    if constexpr (kFurther != 0)
      sums.products[first + k + kFurther] += further[k].total() - kAdded * of_further.total();
  }
  sums.products[kFirstEvenLag + lag_at(first).series] +=
      from_even.total() - kAdded * of_even.total();
  return of_near.total();
}

int32_t total(const Item* x, int from, int to) {
  int32_t whole = 0;
  if (from + lanes() <= to) {
    ProductSum sum;
    for (; from + lanes() <= to; from += lanes()) sum.add(load(x + from), all_of(1));
    whole = sum.total();
  }
  for (; from < to; ++from) whole += x[from];
  return whole;
}

// The first entry of the table for a series.
constexpr int first_lag(int kind) {
  int first = 0;
  while (first < kFirstEvenLag && lag_at(first).series < kind) ++first;
  return first;
}

// Adds Sums::members for a series whose total is `whole`.
template <int kKind>
void add_members(const PaddedSeries& series, int32_t whole, Sums& sums) {
  const Item* x = series.data();
  const int size = series.size();
  sums.members[kFirstEvenLag + kKind] += whole - (size % 2 == 0 ? 0 : x[size - 1]);
  int32_t unpaired = 0;  // The sum of `reach` values at each end.
  constexpr int kFirst = first_lag(kKind);
  constexpr int kEnd = first_lag(kKind + 1);
  for (int i = kFirst, reach = 0; i < kEnd; ++i) {
    const int distance = lag_at(i).distance;
    if (distance >= size) break;
    unpaired += total(x, reach, distance) + total(x, size - distance, size - reach);
    reach = distance;
    sums.members[i] += 2 * whole - unpaired;
  }
}

template <int kKind>
int32_t add_magnitudes(const Item* HWY_RESTRICT scores, int size, Sums& sums) {
  constexpr int kLags = first_lag(kKind + 1) - first_lag(kKind);
  const PaddedSeries series(size, kLags,
                            [scores](int i) { return series_value(kKind, scores[i]); });
  const int32_t whole = add_products<kLags, 0, true>(series, first_lag(kKind), sums);
  add_members<kKind>(series, whole, sums);
  return whole;
}

void count_pairs(std::span<const std::int8_t> scores, Count* HWY_RESTRICT table) {
  constexpr std::size_t kAtOnce = 512;
  // Pairs take turns among copies of the table, so that equal ones do not wait for each other.
  constexpr std::size_t kCopies = 4;
  constexpr std::size_t kCounters = std::size_t{kPairClasses} * kPairClasses;
  constexpr std::size_t kStride = kCounters + 16;
  std::uint32_t copies[kCopies * kStride] = {};
  std::uint16_t counters[kAtOnce];
  for (std::size_t done = 0; done < scores.size() / 2; done += kAtOnce) {
    const std::size_t count = std::min(kAtOnce, scores.size() / 2 - done);
    for (std::size_t i = 0; i < count; ++i) {
      // This is pair_counter(), in a form that keeps to 16 bits.
      static_assert(pair_counter(-128, 127) == 31 && pair_counter(0, -121) == 512);
      std::uint16_t pair = 0;
      hwy::CopyBytes<2>(&scores[2 * (done + i)], &pair);
      pair ^= 0x8080;
      counters[i] = static_cast<std::uint16_t>((pair & 0xF8) << 2 | pair >> 11);
    }
    std::size_t i = 0;
    for (; i + kCopies <= count; i += kCopies) {
#pragma GCC unroll 4
      for (std::size_t copy = 0; copy < kCopies; ++copy)
        ++copies[copy * kStride + counters[i + copy]];
    }
    for (; i < count; ++i) ++copies[counters[i]];
  }
  for (std::size_t i = 0; i < kCounters; ++i) {
    std::uint32_t count = 0;
    for (std::size_t copy = 0; copy < kCopies; ++copy) count += copies[copy * kStride + i];
    table[i] += count;
  }
}

}  // namespace

// NOLINTNEXTLINE(misc-definitions-in-headers): this file includes itself for each target.
WindowSums add_near_lags(std::span<const std::int8_t> window, Sums& sums) {
  const int size = static_cast<int>(window.size());
  const PaddedSeries scores(size, std::min(size, kWindow / 2), [&](int i) { return +window[i]; });
  static_assert(lag_at(32).distance == 32 && first_lag(kSquare) == 41);
  const int32_t whole = add_products<4, 16, true>(scores, 0, sums);
  for (int first = 4; first < 16; first += 4) add_products<4, 16, false>(scores, first, sums);
  for (int first = 32; first < 41; first += 3) add_products<3, 0, false>(scores, first, sums);
  add_members<kScore>(scores, whole, sums);
  count_pairs(window, sums.pairs);
  add_magnitudes<kSize>(scores.data(), size, sums);
  return {{whole, add_magnitudes<kSquare>(scores.data(), size, sums)}};
}

}  // namespace randassay::stats::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace randassay::stats {

HWY_EXPORT(add_near_lags);

WindowSums add_near_lags(std::span<const std::int8_t> scores, Sums& sums) {
  return HWY_DYNAMIC_DISPATCH(add_near_lags)(scores, sums);
}

}  // namespace randassay::stats
#endif
