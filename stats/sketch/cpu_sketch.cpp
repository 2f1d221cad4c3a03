#include "stats/sketch/cpu_sketch.hpp"

#include <algorithm>
#include <bit>

#include "support/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stats/sketch/cpu_sketch.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace randassay::stats::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

// Without vectors the GPU's code serves, and the tests hold the vector twin equal to it.
template <class T>
class GroupScanner {
 public:
  explicit GroupScanner(const Rules<T>& rules) : rules_(rules) {}

  typename Scanner<T>::Needs scan_fast(const T* group, std::int32_t* bins) {
    return scanner_.scan_fast(rules_, group, [&](int i, int bin) { bins[i] = bin; });
  }
  void flush(Tally& tally) const { scanner_.flush(tally); }

 private:
  Rules<T> rules_;
  Scanner<T> scanner_;
};

#else

// Scanner::scan_fast in vectors. It reads three values past the group, and may ask for a slow path
// that finds nothing.
template <class T>
class GroupScanner {
  using Real = Work<T>;
  using D = hn::CappedTag<Real, kGroup>;
  using Narrow = hn::Rebind<std::int32_t, D>;
  using Words = hn::CappedTag<std::uint32_t, kGroup>;

 public:
  explicit GroupScanner(const Rules<T>& rules) : rules_(rules) {}

  HWY_INLINE typename Scanner<T>::Needs scan_fast(const T* group, std::int32_t* bins) {
    const D d;
    auto low = hn::Set(d, INFINITY);
    auto high = hn::Set(d, -INFINITY);
    const auto first = hn::Set(d, hn::GetLane(load(group)));
    auto usual = hn::Eq(low, low);
    auto constant = hn::Not(hn::Eq(first, hn::Set(d, rules_.common)));
    for (std::size_t i = 0; i < kGroup; i += hn::Lanes(d)) {
      const auto x = load(group + i);
      const auto bin = hn::Add(ramp(rules_.map.left, x), ramp(rules_.map.right, x));
      hn::Store(hn::Add(bin, hn::Set(Narrow(), rules_.map.base)), Narrow(), bins + i);
      low = hn::Min(x, low);
      high = hn::Max(x, high);
      usual = hn::And(usual, hn::And(hn::Ge(x, hn::Set(d, rules_.usual_low)),
                                     hn::Le(x, hn::Set(d, rules_.usual_high))));
      if (rules_.whole) usual = hn::And(usual, hn::Eq(x, hn::Floor(x)));
      constant = hn::And(constant, hn::Eq(x, first));
      zeros_ += hn::CountTrue(d, hn::Eq(x, hn::Zero(d)));
    }
    const bool is_usual = hn::AllTrue(d, usual);
    if (HWY_LIKELY(is_usual)) {
      smallest_ = hn::Min(low, smallest_);
      largest_ = hn::Max(high, largest_);
    }
    return {!is_usual || hn::AllTrue(d, constant), has_anchor(group)};
  }

  void flush(Tally& tally) const {
    tally.sums.zeros += zeros_;
    note_extremes(tally, hn::GetLane(hn::MinOfLanes(D(), smallest_)),
                  hn::GetLane(hn::MaxOfLanes(D(), largest_)));
  }

 private:
  static HWY_INLINE hn::Vec<D> load(const T* values) {
    if constexpr (sizeof(T) == 2) {
      using Lane = std::conditional_t<std::is_same_v<T, Half>, hwy::float16_t, hwy::bfloat16_t>;
      const auto* lanes = reinterpret_cast<const Lane*>(values);
      return hn::PromoteTo(D(), hn::LoadU(hn::Rebind<Lane, D>(), lanes));
    } else {
      return hn::LoadU(D(), values);
    }
  }

  static HWY_INLINE hn::Vec<Narrow> ramp(const Ramp<Real>& ramp, hn::Vec<D> x) {
    const D d;
    const auto distance = hn::MulAdd(hn::Set(d, ramp.sign), x, hn::Set(d, ramp.offset));
    const auto held = hn::Min(hn::Max(distance, hn::Set(d, ramp.floor)), hn::Set(d, ramp.ceiling));
    const auto key = hn::ShiftRightSame(hn::BitCast(hn::RebindToUnsigned<D>(), held),
                                        ramp.shift + 8 * sizeof(Real) - 32);
    const auto weight = hn::Set(Narrow(), ramp.weight);
    if constexpr (sizeof(Real) == 8) {
      return hn::Mul(weight,
                     hn::BitCast(Narrow(), hn::TruncateTo(hn::RebindToUnsigned<Narrow>(), key)));
    } else {
      return hn::Mul(weight, hn::BitCast(Narrow(), key));
    }
  }

  // The low (0) or high (1) half of the eight bytes at each value.
  static HWY_INLINE hn::Vec<Words> half_words(const T* values, int half) {
    const Words d;
    if constexpr (sizeof(T) == 2) {
      const hn::Rebind<std::uint16_t, Words> narrow;
      const auto* lanes = reinterpret_cast<const std::uint16_t*>(values) + 2 * half;
      return hn::Or(hn::PromoteTo(d, hn::LoadU(narrow, lanes)),
                    hn::ShiftLeft<16>(hn::PromoteTo(d, hn::LoadU(narrow, lanes + 1))));
    } else {
      const auto* lanes = reinterpret_cast<const std::uint32_t*>(values);
      if constexpr (sizeof(T) == 4) return hn::LoadU(d, lanes + half);
      const auto first = hn::LoadU(d, lanes);
      const auto second = hn::LoadU(d, lanes + hn::Lanes(d));
      return half == 0 ? hn::ConcatEven(d, second, first) : hn::ConcatOdd(d, second, first);
    }
  }

  HWY_INLINE bool has_anchor(const T* group) const {
    const Words d;
    auto least = hn::Set(d, UINT32_MAX);
    for (std::size_t i = 0; i < kGroup; i += hn::Lanes(d)) {
      const auto hash = hn::Add(hn::Mul(half_words(group + i, 0), hn::Set(d, kHashLow)),
                                hn::Mul(half_words(group + i, 1), hn::Set(d, kHashHigh)));
      least = hn::Min(least, hn::Add(hash, hn::Set(d, kHashOffset)));
    }
    return !hn::AllFalse(d, hn::Lt(least, hn::Set(d, rules_.anchor_threshold)));
  }

  Rules<T> rules_;
  hn::Vec<D> smallest_ = hn::Set(D(), INFINITY);
  hn::Vec<D> largest_ = hn::Set(D(), -INFINITY);
  std::size_t zeros_ = 0;
};

#endif

// Values are binned a piece at a time, so that their bins are counted from the first-level cache.
constexpr int kPiece = 32 * kGroup;

// The groups of a piece that need the slow path, a bit to each, with the last group's lowest.
struct RareGroups {
  std::uint32_t inspection = 0;
  std::uint32_t anchors = 0;
};

// Calls nothing, so that its constants stay in registers.
template <class T>
HWY_NOINLINE RareGroups scan_piece_fast(GroupScanner<T>& kept, const T* values, int groups,
                                        std::int32_t* HWY_RESTRICT bins) {
  GroupScanner<T> scanner = kept;
  RareGroups rare;
  for (int at = 0; at < groups * kGroup; at += kGroup) {
    hwy::Prefetch(reinterpret_cast<const char*>(values + at) + 4096);
    const auto needs = scanner.scan_fast(values + at, bins + at);
    rare.inspection = 2 * rare.inspection + (needs.inspection ? 1 : 0);
    rare.anchors = 2 * rare.anchors + (needs.anchors ? 1 : 0);
  }
  kept = scanner;
  return rare;
}

// Bins up to a piece of values. `available` counts those from there to the end of the window.
template <class T>
void bin_piece(GroupScanner<T>& scanner, const Rules<T>& rules, const T* values, int available,
               std::uint64_t index, Tally& tally, const AnchorList& anchors, std::int32_t* bins) {
  const int count = std::min(kPiece, available);
  const int groups = count / kGroup;
  T padded[kPiece + kGroup];
  if (available < kPiece + kGroup) {
    std::fill_n(std::copy_n(values, available, padded), kPiece + kGroup - available, T{});
    values = padded;
  }
  const auto bin_slowly = [&](int start, int size) {
    for (int i = start; i < start + size; ++i) bins[i] = rules.map(widen(values[i]));
    inspect(rules, values + start, size, index + start, tally);
  };
  const auto start_of = [&](std::uint32_t mask) {
    return (groups - 1 - std::countr_zero(mask)) * kGroup;
  };
  const RareGroups rare = scan_piece_fast(scanner, values, groups, bins);
  // These are binned again, since what vector minima make of a NaN differs between CPUs.
  for (std::uint32_t mask = rare.inspection; mask != 0; mask &= mask - 1)
    bin_slowly(start_of(mask), kGroup);
  for (std::uint32_t mask = rare.anchors; mask != 0; mask &= mask - 1) {
    const int start = start_of(mask);
    keep_anchors(rules, values + start, available - start, index + start, anchors);
  }
  if (count % kGroup == 0) return;
  bin_slowly(groups * kGroup, count % kGroup);
  tally.sums.zeros +=
      std::count_if(values + groups * kGroup, values + count, [](T x) { return widen(x) == 0; });
}

// Counts a window. Given `scores` by bin, it also writes each value's to `scored`.
template <class T>
void scan(const Rules<T>& rules, const T* values, int size, std::uint64_t index, Tally& tally,
          const AnchorList& anchors, const std::int8_t* scores, std::int16_t* HWY_RESTRICT scored) {
  GroupScanner<T> scanner(rules);
  HWY_ALIGN_MAX std::int32_t bins[kPiece];
  Count* HWY_RESTRICT counts = tally.sums.bins;
  for (int start = 0; start < size; start += kPiece) {
    const int count = std::min(kPiece, size - start);
    bin_piece(scanner, rules, values + start, size - start, index + start, tally, anchors, bins);
    if (scores == nullptr) {
#pragma GCC unroll 8
      for (int i = 0; i < count; ++i) ++counts[bins[i]];
      continue;
    }
#pragma GCC unroll 8
    for (int i = 0; i < count; ++i) {
      const int bin = bins[i];
      ++counts[bin];
      scored[start + i] = scores[bin];  // NOLINT(bugprone-signed-char-misuse): a number
    }
  }
  scanner.flush(tally);
}

// Room after a series for the zeros that let whole vectors run past its end.
constexpr int kPadding = 256;

// The sums of x[i] x[i + distance] at four distances, which share the loads of x[i].
void correlate(const std::int16_t* x, int size, const int (&distances)[4], std::int32_t* sums) {
#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
  for (int k = 0; k < 4; ++k) {
    sums[k] = 0;
    for (int i = 0; i + distances[k] < size; ++i) sums[k] += x[i] * x[i + distances[k]];
  }
#else
  const hn::CappedTag<std::int16_t, 64> d;
  const hn::RepartitionToWide<decltype(d)> wide;
  hn::Vec<decltype(wide)> even[4];
  hn::Vec<decltype(wide)> odd[4];
  for (int k = 0; k < 4; ++k) even[k] = odd[k] = hn::Zero(wide);
  const int lanes = static_cast<int>(hn::Lanes(d));
  const auto add = [&](int k, int i) HWY_ATTR {
    even[k] = hn::ReorderWidenMulAccumulate(wide, hn::Load(d, x + i),
                                            hn::LoadU(d, x + i + distances[k]), even[k], odd[k]);
  };
  int i = 0;
  for (; i + distances[3] < size; i += lanes) {
    for (int k = 0; k < 4; ++k) add(k, i);
  }
#pragma GCC unroll 4
  for (int k = 0; k < 4; ++k) {
    for (int j = i; j + distances[k] < size; j += lanes) add(k, j);
    sums[k] = hn::GetLane(hn::SumOfLanes(wide, hn::Add(even[k], odd[k])));
  }
#endif
}

std::int32_t total(const std::int16_t* x, int size) {
  std::int32_t sum = 0;
  for (int i = 0; i < size; ++i) sum += x[i];
  return sum;
}

// Adds the lags of one series, which is followed by zeros, and returns its total.
std::int32_t add_lags(int series, const std::int16_t* x, int size, Sums& sums) {
  const std::int32_t whole = total(x, size);
  int first = 0;
  while (lag_at(first).series != series) ++first;
  int end = first;
  while (end < kFirstEvenLag && lag_at(end).series == series && lag_at(end).distance < size) ++end;
  for (int i = first; i < end; i += 4) {
    int distances[4];
    for (int k = 0; k < 4; ++k) distances[k] = i + k < end ? lag_at(i + k).distance : size;
    std::int32_t products[4];
    correlate(x, size, distances, products);
    for (int k = 0; k < 4 && i + k < end; ++k) {
      sums.products[i + k] += products[k];
      sums.members[i + k] +=
          2 * whole - total(x, distances[k]) - total(x + size - distances[k], distances[k]);
    }
  }
  std::int32_t from_even = 0;
  for (int i = 0; i < size / 2; ++i) from_even += x[2 * i] * x[2 * i + 1];
  sums.products[kFirstEvenLag + series] += from_even;
  sums.members[kFirstEvenLag + series] += whole - (size % 2 == 0 ? 0 : x[size - 1]);
  return whole;
}

template <int kSeries>
std::int32_t add_magnitudes(const std::int16_t* HWY_RESTRICT scores, int size, Sums& sums) {
  HWY_ALIGN_MAX std::int16_t x[kWindow + kPadding];
  for (int i = 0; i < size + kPadding; ++i)
    x[i] = static_cast<std::int16_t>(series_value(kSeries, scores[i]));
  return add_lags(kSeries, x, size, sums);
}

WindowSums watch(std::int16_t* scores, int size, Sums& sums) {
  std::fill_n(scores + size, kPadding, 0);
  for (int i = 0; i + 1 < size; i += 2) ++sums.pairs[pair_counter(scores[i], scores[i + 1])];
  add_magnitudes<kSize>(scores, size, sums);
  return {{add_lags(kScore, scores, size, sums), add_magnitudes<kSquare>(scores, size, sums)}};
}

template <class T>
void sketch_window(Sketch& sketch, Partial& partial, std::uint64_t window, const T* values,
                   int size) {
  const Plan& plan = sketch.plan();
  const std::uint64_t index = window * kWindow;
  const bool watched = !plan.scores.empty() && is_watched(window);
  HWY_ALIGN_MAX std::int16_t scores[kWindow + kPadding];
  if (partial.new_anchors.empty()) partial.new_anchors = Buffer<Anchor>(kWindow, Memory::host);
  Count found = 0;
  sketch.anchors().reach(index + size);
  scan(plan.rules<T>(sketch.anchors().threshold()), values, size, index, *partial.tally,
       {partial.new_anchors.data(), &found, kWindow}, watched ? plan.scores.data() : nullptr,
       scores);
  sketch.anchors().add({partial.new_anchors.data(), found});
  if (!watched) return;
  Sums& sums = partial.tally->sums;
  for (int i = 0; i < std::min(size, kLowBitValues); ++i)
    ++sums.trailing_zeros[trailing_zeros(values[i])];
  partial.course.add_window(window, size, watch(scores, size, sums));
}

template <class T>
void sketch_integers(Sketch& sketch, Partial& partial, std::uint64_t window, View values) {
  const Intake intake = sketch.plan().intake;
  const int size = static_cast<int>(values.size());
  HWY_ALIGN_MAX T converted[kWindow];
  visit_integer(intake.stored, [&]<class Stored>(Stored) HWY_ATTR {
    const Stored* HWY_RESTRICT stored = values.as<Stored>();
    for (int i = 0; i < size; ++i) converted[i] = intake.convert<T>(stored[i]);
  });
  sketch_window(sketch, partial, window, converted, size);
}

}  // namespace

// NOLINTNEXTLINE(misc-definitions-in-headers): this file includes itself for each target.
void sketch_any_window(Sketch& sketch, Partial& partial, std::uint64_t window, View values) {
  if (is_floating(values.type())) {
    visit_floating(values.type(), [&]<class T>(T) HWY_ATTR {
      sketch_window(sketch, partial, window, values.as<T>(), static_cast<int>(values.size()));
    });
  } else if (sketch.plan().binning.type == Type::f32) {
    sketch_integers<float>(sketch, partial, window, values);
  } else {
    sketch_integers<double>(sketch, partial, window, values);
  }
}

}  // namespace randassay::stats::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace randassay::stats {

HWY_EXPORT(sketch_any_window);

namespace {

void count_residues(const Plan& plan, View window, std::vector<Count>& counters) {
  counters.resize(kResidueCounters);
  visit(window.type(), [&]<class Stored>(Stored) {
    for (const bool odd : {false, true}) {
      const std::size_t count = std::min<std::size_t>(window.size(), plan.residue_values(odd));
      for (std::size_t i = 0; i < count; ++i)
        ++counters[residue_counter(window.as<Stored>()[i], odd)];
    }
  });
}

}  // namespace

void sketch_on_cpu(Sketch& sketch, unsigned worker, std::uint64_t first, View values) {
  Partial& partial = sketch.partial(worker);
  for (std::size_t start = 0; start < values.size(); start += kWindow) {
    const std::uint64_t window = (first + start) / kWindow;
    const View part = values.subview(start, kWindow);
    HWY_DYNAMIC_DISPATCH(sketch_any_window)(sketch, partial, window, part);
    if (sketch.plan().residues != Residues::none && is_watched(window)) {
      count_residues(sketch.plan(), part, partial.residues);
    }
  }
}

}  // namespace randassay::stats
#endif
