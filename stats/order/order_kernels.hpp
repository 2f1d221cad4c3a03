// The GPU's passes over a chunk of scores, which starts at a window and has whole windows. They are
// launched by gpu_order.hip.
#pragma once

#include <cstdint>

#include <randassay/detail/sketch/score_steps.hpp>

#include "stats/order/device_team.hpp"
#include "stats/order/gpu_order.hpp"
#include "stats/order/odd_lanes.hpp"

namespace randassay::stats {
namespace {  // NOLINT(cert-dcl59-cpp): one file includes this.

using std::uint64_t;

inline constexpr unsigned kThreads = 256;

__device__ inline uint64_t thread_number() {
  return uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}
__device__ inline uint64_t thread_count() { return uint64_t{gridDim.x} * blockDim.x; }

// sum + score k of the group
__device__ inline int add_score(const ScoreGroup& group, int k, int sum) {
  return add_products(group.words[k / 4], 1 << 8 * (k % 4), sum);
}

// Memory is kept busy only if each thread has several loads under way.
inline constexpr int kLoadsAhead = 4;

__device__ inline ScoreGroup group_or_zeros(const ScoreGroup* groups, uint64_t count, uint64_t at) {
  return at < count ? groups[at] : ScoreGroup{};
}

__device__ inline void add_sums(ScoreSums& to, const ScoreSums& sums) {
  auto* counts = reinterpret_cast<Count*>(&to);
  add_to(counts[0], sums.level);
  add_to(counts[1], sums.square);
}

// Adds a packed fold to the fold's cells. The scan's first score belongs to `first_cell`.
//
// Score j of slot s belongs (values_apart * s + j) cells further on. `next_value` is the inverse of
// values_apart, so thread t finds all that belongs to one cell in the slots t - j * next_value.
template <int kFields>
__global__ void unpack_fold(PackedFold fold, uint64_t values_apart, unsigned next_value,
                            uint64_t first_cell, unsigned* cells) {
  constexpr int kBits = PackedScores<kFields>::kBits;
  constexpr unsigned kHalf = 1U << (kBits - 1);
  if (thread_number() >= fold.modulus) return;
  // This makes every field positive, so that none borrows from the next.
  Count offset = 0;
  for (int field = 0; field < kFields; ++field) offset += Count{kHalf} << kBits * field;
  auto slot = static_cast<unsigned>(thread_number());
  unsigned sum = 0;
  RANDASSAY_UNROLL
  for (int j = 0; j < kGroup; ++j, slot = fold.after(slot, fold.modulus - next_value)) {
    const Count word = fold.words[j / kFields * PackedFold::kPlane + slot] + offset;
    sum += static_cast<unsigned>(word >> kBits * (j % kFields)) % (2 * kHalf) - kHalf;
  }
  cells[(first_cell + values_apart * thread_number()) % fold.modulus] += sum;
}

// mark_tails() of score_loops.hpp, with a thread for each group. One mark's bits follow another's.
__global__ void mark_groups(const ScoreGroup* groups, uint64_t count, TailCuts cuts,
                            std::uint16_t* marks) {
  if (thread_number() >= count) return;
  const ScoreGroup group = groups[thread_number()];
  RANDASSAY_UNROLL
  for (int mark = 0; mark < kTailMarks; ++mark) {
    unsigned bits = 0;
    RANDASSAY_UNROLL
    for (int k = 0; k < kGroup; ++k)
      bits |= (cuts.has(mark, add_score(group, k, 0)) ? 1U : 0U) << k;
    marks[mark * count + thread_number()] = bits;
  }
}

// Adds two words to a binary digit of 32 counters, and returns the carries.
__device__ inline unsigned add_to_digit(unsigned& digit, unsigned a, unsigned b) {
  const unsigned carries = (a & b) | (digit & (a ^ b));
  digit ^= a ^ b;
  return carries;
}

// Writes the CountedLanes of each mark's first `words` words, with a block for each period and
// mark. The words are read as rows of as many as the period, so each bit of a column has one lane.
__global__ void __launch_bounds__(kThreads)
    count_lanes_of_marks(const unsigned* marks, unsigned words, std::uint16_t* counts) {
  constexpr int kRows = 8;
  constexpr int kDigits = 9;
  static_assert(tried_in(Head::kMarked) / 32 / CountedLanes::kShortest + 1 < 1 << kDigits);
  const unsigned period = CountedLanes::kShortest + blockIdx.x % CountedLanes::kPeriods;
  const int mark = static_cast<int>(blockIdx.x / CountedLanes::kPeriods);
  const unsigned* bits = marks + mark * (Head::kMarked / 32);
  auto* lanes = device::shared_memory<unsigned>();
  for (unsigned lane = threadIdx.x; lane < period; lane += kThreads) lanes[lane] = 0;
  __syncthreads();
  for (unsigned column = threadIdx.x; column < period; column += kThreads) {
    unsigned digits[kDigits] = {};
    for (unsigned at = column; at < words; at += kRows * period) {
      unsigned added[kRows];
      RANDASSAY_UNROLL
      for (int row = 0; row < kRows; ++row)
        added[row] = at + row * period < words ? bits[at + row * period] : 0;
      // Each digit halves the words that are left to add, down to one.
      RANDASSAY_UNROLL
      for (int k = 0; k < kDigits; ++k) {
        RANDASSAY_UNROLL
        for (int i = 0; i < kRows >> (k + 1); ++i)
          added[i] = add_to_digit(digits[k], added[2 * i], added[2 * i + 1]);
        if (kRows >> k <= 1) added[0] = add_to_digit(digits[k], added[0], 0);
      }
    }
    unsigned lane = 32 * column % period;
    RANDASSAY_UNROLL
    for (int bit = 0; bit < 32; ++bit, lane = lane + 1 == period ? 0 : lane + 1) {
      unsigned count = 0;
      RANDASSAY_UNROLL
      for (int k = 0; k < kDigits; ++k) count |= (digits[k] >> bit & 1) << k;
      atomicAdd(&lanes[lane], count);
    }
  }
  __syncthreads();
  for (unsigned lane = threadIdx.x; lane < period; lane += kThreads)
    counts[CountedLanes::start_of(period, mark) + lane] = lanes[lane];
}

__device__ inline void add_run(const RunTable& table, uint64_t index, const ScoreSums& sums) {
  if (index < table.size) add_sums(table.sums[index], sums);
}

// For short runs, of one table or of two: the second may have no sums. Thread t sums the groups
// that are t modulo `columns`, which all have the same indices. There must be at most 2^16 of them.
__global__ void __launch_bounds__(kThreads, 4)
    sum_short_runs(const ScoreGroup* groups, uint64_t count, uint64_t first, uint64_t columns,
                   RunTable one, RunTable other) {
  const uint64_t thread = thread_number();
  if (thread >= columns || thread >= count) return;
  int levels[kGroup] = {};
  int squares[kGroup] = {};
  for (uint64_t at = thread; at < count; at += kLoadsAhead * columns) {
    ScoreGroup loaded[kLoadsAhead];
    RANDASSAY_UNROLL
    for (int i = 0; i < kLoadsAhead; ++i)
      loaded[i] = group_or_zeros(groups, count, at + i * columns);
    RANDASSAY_UNROLL
    for (int k = 0; k < kLoadsAhead * kGroup; ++k) {
      const int score = add_score(loaded[k / kGroup], k % kGroup, 0);
      levels[k % kGroup] += score;
      squares[k % kGroup] += score * score;
    }
  }
  const uint64_t start = first + kGroup * thread;
  const auto add_to_table = [&](const RunTable& table) {
    uint64_t in_run = start % table.stride;
    uint64_t index = (start / table.stride - table.first_run) % table.cycle;
    ScoreSums run;
    RANDASSAY_UNROLL
    for (int k = 0; k < kGroup; ++k) {
      run += {levels[k], squares[k]};
      if (++in_run < table.stride && k + 1 < kGroup) continue;
      add_run(table, index, run);
      run = {};
      in_run = 0;
      index = index + 1 == table.cycle ? 0 : index + 1;
    }
  };
  add_to_table(one);
  if (other.sums != nullptr) add_to_table(other);
}

// For long runs, among the scores [first, end) of the run, of which `scores` points to the first.
// Each team takes a slice, and sums the part of each run that lies in it.
inline constexpr uint64_t kSlice = 4096;

__global__ void sum_long_runs(const std::int8_t* scores, uint64_t first, uint64_t end,
                              RunTable table) {
  const uint64_t slice = first + thread_number() / kTeam * kSlice;
  const uint64_t slice_end = slice + kSlice < end ? slice + kSlice : end;
  uint64_t index = (slice / table.stride - table.first_run) % table.cycle;
  uint64_t run_end = (slice / table.stride + 1) * table.stride;
  for (uint64_t from = slice; from < slice_end; from = run_end, run_end += table.stride) {
    const auto size = static_cast<int>((run_end < slice_end ? run_end : slice_end) - from);
    const std::int8_t* part = scores + (from - first);
    int level = 0;
    int square = 0;
    for (int at = threadIdx.x % kTeam; at < size; at += kTeam) {
      level += part[at];
      square += part[at] * part[at];
    }
    const ScoreSums sums{team_sum(level), team_sum(square)};
    if (threadIdx.x % kTeam == 0) add_run(table, index, sums);
    index = index + 1 == table.cycle ? 0 : index + 1;
  }
}

// Each thread writes the oddest of its share of some whole rows. Places count from the first.
__global__ void find_odd_rows(const ScoreSums* rows, uint64_t count, uint64_t stride,
                              Extremes* out) {
  Extremes found;
  for (uint64_t row = thread_number(); row < count; row += thread_count())
    found.offer(rows[row], row * stride, stride);
  out[thread_number()] = found;
}

// Sums those of the `count` pairs (earlier[i], later[i]) that Neighbours takes. `first` numbers the
// first earlier value. A thread must have at most 2^16 of them.
__global__ void sum_neighbours(const std::int8_t* earlier, const std::int8_t* later, uint64_t count,
                               uint64_t first, AxisLayout layout, uint64_t period, uint64_t width,
                               PairSums* total) {
  const uint64_t step = thread_count();
  const uint64_t paired = layout.length == 0 ? period : period - layout.stride;
  const uint64_t step_in_period = step % period;
  const uint64_t step_in_run = step % layout.stride;
  uint64_t in_period = (first + thread_number()) % period;
  uint64_t in_run = in_period % layout.stride;
  int sums[4] = {};
  for (uint64_t at = thread_number(); at < count; at += step) {
    const int mask = in_period < paired && in_run < width ? -1 : 0;
    const int x = earlier[at] & mask;
    const int y = later[at] & mask;
    sums[0] += x;
    sums[1] += y;
    sums[2] += x * x;
    sums[3] += x * y;
    in_period += step_in_period;
    in_period -= in_period >= period ? period : 0;
    in_run += step_in_run;
    in_run -= in_run >= layout.stride ? layout.stride : 0;
  }
  RANDASSAY_UNROLL
  for (int k = 0; k < 4; ++k) {
    const auto sum = team_sum<long long>(sums[k]);
    if (threadIdx.x % kTeam == 0) add_to(reinterpret_cast<Count*>(total)[k], sum);
  }
}

using stats::sums_of;
__device__ inline UnitSums sums_of(const UnitSums& unit) { return unit; }

// An Extreme as one number, so that the oddest and first is the largest. 0 is none.
struct PackedExtreme {
  RANDASSAY_HOST_DEVICE static Count pack(int key, unsigned unit) {
    return Count{static_cast<unsigned>(key) ^ 1U << 31} << 32 | ~unit;
  }
  static int key(Count packed) { return static_cast<int>(packed >> 32 ^ 1U << 31); }
  static unsigned unit(Count packed) { return ~static_cast<unsigned>(packed); }
};

// scan_units() of score_loops.hpp, for both series, and an even number of units. It raises
// records[length][oddity].
template <int kFirstLength, class Unit>
__global__ void __launch_bounds__(kThreads)
    scan_stretches(const Unit* units, unsigned count, UnitSums* doubled, Count* records) {
  constexpr int kLongest = stretch_units(kStretchLengths - 1);
  int keys[kStretchLengths][kBunched];
  unsigned places[kStretchLengths][kBunched] = {};
  RANDASSAY_UNROLL
  for (int k = 0; k < kStretchLengths * kBunched; ++k) keys[k / kBunched][k % kBunched] = INT32_MIN;
  for (unsigned at = 2 * thread_number(); at < count; at += 2 * thread_count()) {
    UnitSums before[kLongest + 2] = {};
    RANDASSAY_UNROLL
    for (int k = 0; k <= kLongest; ++k) {
      const UnitSums next = at + k < count ? sums_of(units[at + k]) : UnitSums{};
      before[k + 1] = {before[k].level + next.level, before[k].square + next.square};
    }
    doubled[at / 2] = before[2];
    RANDASSAY_UNROLL
    for (int k = 2 * kFirstLength; k < 2 * kStretchLengths; ++k) {
      const int length = k / 2;
      const int start = k % 2;
      const int end = start + stretch_units(length);
      const int level = before[end].level - before[start].level;
      const int square = before[end].square - before[start].square;
      const int offered[kBunched] = {level, -level, square, -square};
      RANDASSAY_UNROLL
      for (int oddity = 0; oddity < kBunched; ++oddity) {
        if (at + end > count || offered[oddity] <= keys[length][oddity]) continue;
        keys[length][oddity] = offered[oddity];
        places[length][oddity] = at + start;
      }
    }
  }
  RANDASSAY_UNROLL
  for (int k = kFirstLength * kBunched; k < kStretchLengths * kBunched; ++k) {
    const int key = keys[k / kBunched][k % kBunched];
    const Count best = team_max(
        key == INT32_MIN ? 0 : PackedExtreme::pack(key, places[k / kBunched][k % kBunched]));
    if (threadIdx.x % kTeam == 0) raise_to(records[k], best);
  }
}

}  // namespace
}  // namespace randassay::stats
