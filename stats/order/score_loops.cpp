#include "stats/order/score_loops.hpp"

#include <algorithm>
#include <bit>

#include "support/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stats/order/score_loops.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace randassay::stats::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using std::int16_t, std::int32_t, std::int8_t, std::size_t;

// Each function "in vectors" does as much as whole vectors can, and returns how much that was.
#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

size_t sum_columns_in_vectors(Scores, size_t, size_t, SumArrays) { return 0; }
size_t add_arrays_in_vectors(SumArrays, std::span<ScoreSums>) { return 0; }
size_t sum_sixteens_in_vectors(Scores, SumArrays) { return 0; }
template <bool kMasked>
size_t sum_pairs_in_vectors(Scores, const int8_t*, const int8_t*, PairSums&) {
  return 0;
}
size_t double_units_in_vectors(std::span<const int32_t>, int32_t*) { return 0; }
size_t mark_tails_in_vectors(Scores, TailCuts, MarkBits) { return 0; }

int count_differences_from(std::span<const std::uint64_t> bits, const std::uint64_t* row) {
  int count = 0;
  for (size_t i = 0; i < bits.size(); ++i) count += std::popcount(bits[i] ^ row[i]);
  return count;
}

#else

const hn::ScalableTag<int8_t> bytes;
const hn::ScalableTag<int16_t> shorts;
const hn::ScalableTag<int32_t> ints;

size_t add_arrays_in_vectors(SumArrays from, std::span<ScoreSums> to) {
  const hn::FixedTag<int32_t, 4> four;
  const hn::CappedTag<std::int64_t, 4> longs;
  const hn::Rebind<int32_t, decltype(longs)> narrow;
  size_t at = 0;
  for (; at + 4 <= to.size(); at += 4) {
    alignas(32) int32_t pairs[8];
    const auto levels = hn::LoadU(four, from.levels + at);
    const auto squares = hn::LoadU(four, from.squares + at);
    hn::Store(hn::InterleaveLower(four, levels, squares), four, pairs);
    hn::Store(hn::InterleaveUpper(four, levels, squares), four, pairs + 4);
    auto* sums = reinterpret_cast<std::int64_t*>(&to[at]);
    for (size_t i = 0; i < 8; i += hn::Lanes(longs)) {
      const auto added = hn::PromoteTo(longs, hn::Load(narrow, pairs + i));
      hn::StoreU(hn::Add(hn::LoadU(longs, sums + i), added), longs, sums + i);
    }
  }
  return at;
}

// Only whole rows are summed.
size_t sum_columns_in_vectors(Scores scores, size_t width, size_t columns, SumArrays out) {
  const hn::Rebind<int8_t, decltype(shorts)> narrow;
  const hn::Half<decltype(shorts)> half;
  const hn::RebindToUnsigned<decltype(ints)> words;
  const size_t rows = (scores.size() + width - columns) / width;
  const size_t lanes = hn::Lanes(shorts);
  size_t column = 0;
  for (; column + lanes <= columns; column += lanes) {
    auto level = hn::Zero(shorts);
    // Two neighbouring columns share a word. `both` sums whole words, and `odd` their upper halves.
    auto both = hn::Zero(words);
    auto odd = hn::Zero(words);
    const auto square_of = [&](size_t row) HWY_ATTR {
      const auto x = hn::PromoteTo(shorts, hn::LoadU(narrow, &scores[row * width + column]));
      level = hn::Add(level, x);
      return hn::BitCast(words, hn::Mul(x, x));
    };
    const auto add = [&](hn::Vec<decltype(words)> squares) HWY_ATTR {
      both = hn::Add(both, squares);
      odd = hn::Add(odd, hn::ShiftRight<16>(squares));
    };
    size_t row = 0;
    for (; row + 4 <= rows; row += 4) {  // Four squares fit 16 bits.
      add(hn::Add(hn::Add(square_of(row), square_of(row + 1)),
                  hn::Add(square_of(row + 2), square_of(row + 3))));
    }
    for (; row < rows; ++row) add(square_of(row));
    hn::StoreU(hn::PromoteTo(ints, hn::LowerHalf(half, level)), ints, out.levels + column);
    hn::StoreU(hn::PromoteTo(ints, hn::UpperHalf(half, level)), ints,
               out.levels + column + lanes / 2);
    hn::StoreInterleaved2(hn::Sub(both, hn::ShiftLeft<16>(odd)), odd, words,
                          reinterpret_cast<std::uint32_t*>(out.squares + column));
  }
  return column;
}

// The sums of the products of lanes 0 and 1, 2 and 3, and so on.
HWY_INLINE auto pair_products(hn::Vec<decltype(shorts)> a, hn::Vec<decltype(shorts)> b) {
  auto second = hn::Zero(ints);
  const auto first = hn::ReorderWidenMulAccumulate(ints, a, b, hn::Zero(ints), second);
  return hn::RearrangeToOddPlusEven(first, second);
}

// The scores at the even and at the odd places of a vector.
struct Widened {
  HWY_INLINE explicit Widened(hn::Vec<decltype(bytes)> scores)
      : even(hn::ShiftRight<8>(hn::ShiftLeft<8>(hn::BitCast(shorts, scores)))),
        odd(hn::ShiftRight<8>(hn::BitCast(shorts, scores))) {}

  // Each lane of these is a sum over four neighbouring places.
  HWY_INLINE auto sums() const { return pair_products(hn::Add(even, odd), hn::Set(shorts, 1)); }
  HWY_INLINE auto products(const Widened& other) const {
    return hn::Add(pair_products(even, other.even), pair_products(odd, other.odd));
  }

  hn::Vec<decltype(shorts)> even, odd;
};

template <bool kMasked>
HWY_INLINE size_t sum_pairs_in_vectors(Scores x, const int8_t* y, const int8_t* mask,
                                       PairSums& sums) {
  const size_t lanes = hn::Lanes(bytes);
  if (x.size() < lanes) return 0;
  auto of_x = hn::Zero(ints), of_y = hn::Zero(ints), of_xx = hn::Zero(ints), of_xy = hn::Zero(ints);
  const auto add = [&](size_t at, hn::Vec<decltype(bytes)> kept) HWY_ATTR {
    if (kMasked) kept = hn::And(kept, hn::LoadU(bytes, mask + at));
    const Widened first(hn::And(kept, hn::LoadU(bytes, &x[at])));
    const Widened second(hn::And(kept, hn::LoadU(bytes, y + at)));
    of_x = hn::Add(of_x, first.sums());
    of_y = hn::Add(of_y, second.sums());
    of_xx = hn::Add(of_xx, first.products(first));
    of_xy = hn::Add(of_xy, first.products(second));
  };
  const size_t rest = x.size() % lanes;
  if (rest != 0) add(0, hn::VecFromMask(bytes, hn::FirstN(bytes, rest)));
  for (size_t at = rest; at < x.size(); at += lanes) add(at, hn::Set(bytes, -1));
  const auto total = [](hn::Vec<decltype(ints)> parts)
                         HWY_ATTR { return hn::GetLane(hn::SumOfLanes(ints, parts)); };
  sums = {total(of_x), total(of_y), total(of_xx), total(of_xy)};
  return x.size();
}

// The sums of lanes 0 and 1, 2 and 3, and so on, of two vectors.
HWY_INLINE auto halve(hn::Vec<decltype(ints)> low, hn::Vec<decltype(ints)> high) {
  return hn::Add(hn::ConcatEven(ints, high, low), hn::ConcatOdd(ints, high, low));
}

size_t double_units_in_vectors(std::span<const int32_t> units, int32_t* doubled) {
  const size_t lanes = hn::Lanes(ints);
  size_t done = 0;
  for (; 2 * (done + lanes) <= units.size(); done += lanes) {
    const int32_t* from = &units[2 * done];
    hn::StoreU(halve(hn::LoadU(ints, from), hn::LoadU(ints, from + lanes)), ints, doubled + done);
  }
  return done;
}

size_t sum_sixteens_in_vectors(Scores scores, SumArrays out) {
  constexpr int kLevelBits = 12;  // One word holds both sums, the squares' above the scores'.
  const size_t step = hn::Lanes(bytes);
  const auto fours = [&](size_t at) HWY_ATTR {
    const Widened some(hn::LoadU(bytes, &scores[at]));
    return hn::Add(hn::ShiftLeft<kLevelBits>(some.products(some)), some.sums());
  };
  // Four lanes make a unit, and lie in one block of 128 bits. They are summed within their block,
  // which is quick, and only the sums are put in order.
  const auto add_interleaved = [](auto d, auto a, auto b) HWY_ATTR {
    const auto low = hn::InterleaveLower(d, hn::BitCast(d, a), hn::BitCast(d, b));
    const auto high = hn::InterleaveUpper(d, hn::BitCast(d, a), hn::BitCast(d, b));
    return hn::Add(hn::BitCast(ints, low), hn::BitCast(ints, high));
  };
  const size_t blocks = hn::Lanes(ints) / 4;
  int32_t order[hn::MaxLanes(ints)];
  for (size_t unit = 0; unit < 4 * blocks; ++unit)
    order[unit] = static_cast<int32_t>(unit % blocks * 4 + unit / blocks);
  const auto in_order = hn::SetTableIndices(ints, order);
  size_t at = 0;
  for (; at + 4 * step <= scores.size(); at += 4 * step) {
    const auto sums = hn::TableLookupLanes(
        add_interleaved(hn::ScalableTag<std::int64_t>(),
                        add_interleaved(ints, fours(at), fours(at + step)),
                        add_interleaved(ints, fours(at + 2 * step), fours(at + 3 * step))),
        in_order);
    const auto levels = hn::ShiftRight<32 - kLevelBits>(hn::ShiftLeft<32 - kLevelBits>(sums));
    hn::StoreU(levels, ints, out.levels + at / 16);
    hn::StoreU(hn::ShiftRight<kLevelBits>(hn::Sub(sums, levels)), ints, out.squares + at / 16);
  }
  return at / 16;
}

size_t mark_tails_in_vectors(Scores scores, TailCuts cuts, MarkBits bits) {
  size_t at = 0;
  for (; at + hn::Lanes(bytes) <= scores.size(); at += hn::Lanes(bytes)) {
    const auto x = hn::LoadU(bytes, &scores[at]);
    const auto at_most = [&](int cut) HWY_ATTR {
      return hn::Not(hn::Gt(x, hn::Set(bytes, static_cast<int8_t>(cut))));
    };
    const auto at_least = [&](int cut) HWY_ATTR { return hn::Not(at_most(cut - 1)); };
    hn::StoreMaskBits(bytes, at_most(cuts.low), bits[kInLowerTail] + at / 8);
    hn::StoreMaskBits(bytes, at_least(cuts.high), bits[kInUpperTail] + at / 8);
    hn::StoreMaskBits(bytes, hn::Or(at_most(cuts.far_low), at_least(cuts.far_high)),
                      bits[kInFarTail] + at / 8);
  }
  return at;
}

HWY_INLINE int count_differences_from(std::span<const std::uint64_t> bits,
                                      const std::uint64_t* row) {
  const hn::CappedTag<std::uint64_t, 8> words;
  const hn::Repartition<std::uint8_t, decltype(words)> octets;
  const size_t lanes = hn::Lanes(words);
  auto count = hn::Zero(words);
  for (size_t at = 0; at < bits.size();) {
    auto by_byte = hn::Zero(octets);  // It holds the ones of 31 vectors.
    for (const size_t end = std::min(bits.size(), at + 31 * lanes); at < end; at += lanes) {
      const auto differing = hn::Xor(hn::LoadU(words, &bits[at]), hn::LoadU(words, row + at));
      by_byte = hn::Add(by_byte, hn::PopulationCount(hn::BitCast(octets, differing)));
    }
    count = hn::Add(count, hn::SumsOf8(by_byte));
  }
  return static_cast<int>(hn::GetLane(hn::SumOfLanes(words, count)));
}

#endif

template <bool kMasked>
HWY_INLINE PairSums sum_pairs_if(Scores x, const int8_t* y, const int8_t* mask) {
  PairSums sums;
  for (size_t i = sum_pairs_in_vectors<kMasked>(x, y, mask, sums); i < x.size(); ++i) {
    const std::int64_t first = kMasked ? x[i] & mask[i] : +x[i];
    const std::int64_t second = kMasked ? y[i] & mask[i] : +y[i];
    sums += {first, second, first * first, first * second};
  }
  return sums;
}

// Widens the ranges by the stretches that start at the places [from, to), with a vector of places
// at a time. Single places may be so near the last of the `available` units that not all fit.
template <int kFirstLength, class D>
HWY_INLINE void scan_places(D d, const int32_t* units, size_t from, size_t to, size_t available,
                            std::array<SumRange, kStretchLengths>& ranges) {
  hn::Vec<D> least[kStretchLengths];
  hn::Vec<D> most[kStretchLengths];
  for (int length = 0; length < kStretchLengths; ++length) {
    least[length] = hn::Set(d, ranges[length].least);
    most[length] = hn::Set(d, ranges[length].most);
  }
  for (size_t next = from; next < to; next += hn::Lanes(d)) {
    const size_t at =
        std::min(next, to - hn::Lanes(d));  // The last vector overlaps the one before.
    auto sum = hn::Zero(d);
    int taken = 0;
#pragma GCC unroll 5
    for (int length = 0; length < kStretchLengths; ++length) {
      if (hn::MaxLanes(d) == 1 && at + stretch_units(length) > available) break;
      for (; taken < stretch_units(length); ++taken)
        sum = hn::Add(sum, hn::LoadU(d, units + at + taken));
      if (length < kFirstLength) continue;
      least[length] = hn::Min(least[length], sum);
      most[length] = hn::Max(most[length], sum);
    }
  }
  for (int length = kFirstLength; length < kStretchLengths; ++length) {
    ranges[length] = {hn::GetLane(hn::MinOfLanes(d, least[length])),
                      hn::GetLane(hn::MaxOfLanes(d, most[length]))};
  }
}

template <int kFirstLength>
std::array<SumRange, kStretchLengths> ranges_of(std::span<const int32_t> units) {
  const hn::ScalableTag<int32_t> d;
  constexpr size_t kLongest = stretch_units(kStretchLengths - 1);
  const size_t size = units.size();
  const size_t in_vectors = size >= kLongest + hn::Lanes(d) ? size + 1 - kLongest : 0;
  std::array<SumRange, kStretchLengths> ranges;
  scan_places<kFirstLength>(d, units.data(), 0, in_vectors, size, ranges);
  scan_places<kFirstLength>(hn::CappedTag<int32_t, 1>(), units.data(), in_vectors, size, size,
                            ranges);
  return ranges;
}

}  // namespace

// NOLINTBEGIN(misc-definitions-in-headers): this file includes itself for each target.
void add_scores(Scores scores, int16_t* HWY_RESTRICT cells) {
  const int8_t* HWY_RESTRICT from = scores.data();
  constexpr size_t kLine = 32;  // Of cells. They lie in the last cache, or beyond it.
  size_t at = 0;
  for (; at + kLine <= scores.size(); at += kLine) {
    hwy::Prefetch(cells + at + 16 * kLine);
    for (size_t i = at; i < at + kLine; ++i) cells[i] = static_cast<int16_t>(cells[i] + from[i]);
  }
  for (; at < scores.size(); ++at) cells[at] = static_cast<int16_t>(cells[at] + from[at]);
}

void add_arrays(SumArrays from, std::span<ScoreSums> to) {
  for (size_t i = add_arrays_in_vectors(from, to); i < to.size(); ++i)
    to[i] += {from.levels[i], from.squares[i]};
}

void sum_columns(Scores scores, size_t width, size_t columns, SumArrays out) {
  const size_t done = sum_columns_in_vectors(scores, width, columns, out);
  int32_t* HWY_RESTRICT levels = out.levels;
  int32_t* HWY_RESTRICT squares = out.squares;
  std::fill(levels + done, levels + columns, 0);
  std::fill(squares + done, squares + columns, 0);
  for (size_t start = 0; start < scores.size(); start += width) {
    const int8_t* HWY_RESTRICT row = &scores[start];
    const size_t end = std::min(columns, scores.size() - start);
    for (size_t column = end == columns ? done : 0; column < end; ++column) {
      levels[column] += row[column];
      squares[column] += row[column] * row[column];
    }
  }
}

HWY_FLATTEN void sum_runs(Scores scores, size_t length, SumArrays out) {
  const size_t runs = scores.size() / length;
  for (size_t run = length == 16 ? sum_sixteens_in_vectors(scores, out) : 0; run < runs; ++run) {
    const Scores own = scores.subspan(run * length, length);
    const PairSums sums = sum_pairs_if<false>(own, own.data(), nullptr);
    out.levels[run] = static_cast<int32_t>(sums.x);
    out.squares[run] = static_cast<int32_t>(sums.xx);
  }
}

PairSums sum_pairs(Scores x, const int8_t* y, const int8_t* mask) {
  return mask != nullptr ? sum_pairs_if<true>(x, y, mask) : sum_pairs_if<false>(x, y, mask);
}

void mark_tails(Scores scores, TailCuts cuts, MarkBits bits) {
  for (size_t i = mark_tails_in_vectors(scores, cuts, bits); i < scores.size(); ++i) {
    for (int mark = 0; mark < kTailMarks; ++mark)
      bits[mark][i / 8] |= (cuts.has(mark, scores[i]) ? 1U : 0U) << i % 8;
  }
}

void count_differences(std::span<const std::uint64_t> bits, const std::uint64_t* rows,
                       std::span<int> differences) {
  for (int& count : differences) {
    count = count_differences_from(bits, rows);
    rows += bits.size();
  }
}

std::array<SumRange, kStretchLengths> scan_units(std::span<const int32_t> units, bool finest,
                                                 int32_t* HWY_RESTRICT doubled) {
  for (size_t i = double_units_in_vectors(units, doubled); i < units.size() / 2; ++i)
    doubled[i] = units[2 * i] + units[2 * i + 1];
  return finest ? ranges_of<0>(units) : ranges_of<kFirstCoarseLength>(units);
}
// NOLINTEND(misc-definitions-in-headers)

}  // namespace randassay::stats::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace randassay::stats {

HWY_EXPORT(add_scores);
HWY_EXPORT(add_arrays);
HWY_EXPORT(sum_columns);
HWY_EXPORT(sum_runs);
HWY_EXPORT(sum_pairs);
HWY_EXPORT(mark_tails);
HWY_EXPORT(count_differences);
HWY_EXPORT(scan_units);

void count_differences(std::span<const std::uint64_t> bits, const std::uint64_t* rows,
                       std::span<int> differences) {
  HWY_DYNAMIC_DISPATCH(count_differences)(bits, rows, differences);
}

void add_arrays(SumArrays from, std::span<ScoreSums> to) {
  HWY_DYNAMIC_DISPATCH(add_arrays)(from, to);
}

void add_scores(Scores scores, std::int16_t* cells) {
  HWY_DYNAMIC_DISPATCH(add_scores)(scores, cells);
}

void sum_columns(Scores scores, std::size_t width, std::size_t columns, SumArrays out) {
  HWY_DYNAMIC_DISPATCH(sum_columns)(scores, width, columns, out);
}

void sum_runs(Scores scores, std::size_t length, SumArrays out) {
  HWY_DYNAMIC_DISPATCH(sum_runs)(scores, length, out);
}

PairSums sum_pairs(Scores x, const std::int8_t* y, const std::int8_t* mask) {
  return HWY_DYNAMIC_DISPATCH(sum_pairs)(x, y, mask);
}

void mark_tails(Scores scores, TailCuts cuts, MarkBits bits) {
  HWY_DYNAMIC_DISPATCH(mark_tails)(scores, cuts, bits);
}

std::array<SumRange, kStretchLengths> scan_units(std::span<const std::int32_t> units, bool finest,
                                                 std::int32_t* doubled) {
  return HWY_DYNAMIC_DISPATCH(scan_units)(units, finest, doubled);
}

}  // namespace randassay::stats
#endif
