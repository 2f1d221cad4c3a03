// The kernels of the search for the largest gap. Shared memory holds too few counters for billions
// of values, so a pass in between cuts the cells that are still open into parts, and leaves only a
// handful for the host to sort. Nothing returns to the host until that shortlist is ready.
#pragma once

#include <algorithm>
#include <array>

#include "stats/ranks/cell_passes.hpp"
#include "stats/values/device_values.hpp"

namespace randassay::stats::gap_kernels {

using Total = unsigned long long;  // What the 64-bit atomics take.

inline constexpr unsigned kWideBlock = 1024;
inline constexpr unsigned kBlock = 256;
inline constexpr unsigned kMostCells = 1 << 17;
inline constexpr unsigned kAllParts = 1 << 21;
inline constexpr unsigned kMostPartsOfCell = 128;  // A float's position has no more digits.
inline constexpr unsigned kMostListed = 512;

// 32 cells of a set. Its members have consecutive slots.
struct alignas(8) SetWord {
  std::uint32_t members;
  std::uint32_t first_slot;
};

struct Shortlist {
  Total best;  // The largest gap that is known to be reached.
  unsigned has_nan;
  unsigned open;    // Cells that are cut into parts.
  unsigned listed;  // It may exceed kMostListed.
  std::array<CellCounts, kMostListed> cells;
};

// What a search keeps on the device.
struct Tables {
  // First each cell's count, then that with all the cells before it.
  std::array<std::array<Total, kMostCells>, 2> through;
  // The first sample's count in the low half, and the second's in the high. They may wrap.
  std::array<unsigned, kAllParts> parts;
  Shortlist shortlist;
  std::array<std::array<Total, kMostCells / kWideBlock>, 2> block_totals;
  std::array<SetWord, kMostCells / 32> set;

  __device__ CellCounts counts(unsigned cell) const {
    const Total a = cell == 0 ? 0 : through[0][cell - 1];
    const Total b = cell == 0 ? 0 : through[1][cell - 1];
    return {static_cast<std::int32_t>(cell), a, b, through[0][cell] - a, through[1][cell] - b};
  }

  __device__ unsigned parts_of_cell() const {
    const unsigned each = kAllParts / (shortlist.open + 1);
    return each < kMostPartsOfCell ? each : kMostPartsOfCell;
  }
};

__device__ inline unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ inline bool contains(SetWord word, unsigned cell) {
  return (word.members >> cell % 32 & 1) != 0;
}

__device__ inline unsigned slot_of(SetWord word, unsigned cell) {
  return word.first_slot + __popc(word.members & ((1U << cell % 32) - 1));
}

template <class Word>
struct ToWord {
  template <class T>
  __device__ Word operator()(T value) const {
    return to_word<Word>(value);
  }
};

// Calls use(map, word) on every value. The map's two switches are settled outside the loop.
template <unsigned kThreads, class Word, class Use, class EndRound>
__device__ void for_each_word(const DeviceValues& values, const CellMap<Word>& map, Use use,
                              EndRound end_round) {
  if (!map.by_key && map.pivots == nullptr) {
    CellMap<Word> plain = map;
    plain.by_key = false;
    plain.pivots = nullptr;
    values.for_each<Word, kThreads>(
        ToWord<Word>(), [&](Word word) { use(plain, word); }, end_round);
  } else {
    values.for_each<Word, kThreads>(
        ToWord<Word>(), [&](Word word) { use(map, word); }, end_round);
  }
}

template <class Word>
__global__ void pick_keys(DeviceValues values, std::size_t picks, Key<Word>* keys) {
  const unsigned k = thread_index();
  if (k < picks) keys[k] = key_of(values.with(pick_index(k, picks, values.size), ToWord<Word>()));
}

// Two 16-bit counters share a word. The thread that raises one to kSpill moves that much to global
// memory before the round's barrier, and a round is too short to carry it on into its neighbour.
template <class Word>
__global__ void __launch_bounds__(kWideBlock)
    count_cells(DeviceValues values, CellMap<Word> map, Total* totals) {
  constexpr unsigned kSpill = 0x8000;
  static_assert(kWideBlock * DeviceValues::kPerRound <= kSpill);
  auto* pairs = device::shared_memory<unsigned>();
  const unsigned last = map.cells();
  for (unsigned i = threadIdx.x; i <= last / 2; i += kWideBlock) pairs[i] = 0;
  __syncthreads();
  const auto count = [&](const CellMap<Word>& settled, Word word) {
    const unsigned cell = settled.cell(word);
    const unsigned one = cell % 2 == 0 ? 1 : 0x10000;
    const unsigned before = atomicAdd(pairs + cell / 2, one);
    if ((~before & (before + one) & 0x80008000U) != 0) {
      atomicAdd(pairs + cell / 2, 0U - kSpill * one);
      atomicAdd(totals + cell, Total{kSpill});
    }
  };
  for_each_word<kWideBlock>(values, map, count, [] { __syncthreads(); });
  for (unsigned cell = threadIdx.x; cell <= last; cell += kWideBlock) {
    const unsigned rest = pairs[cell / 2] >> (cell % 2 * 16) & 0xFFFF;
    if (rest != 0) atomicAdd(totals + cell, Total{rest});
  }
}

// Calls use(map, word, slot) on the values in the cells of Tables::set.
template <class Word, class Use>
__device__ void for_each_in_set(const Tables& tables, const DeviceValues& values,
                                const CellMap<Word>& map, Use use) {
  auto* set = device::shared_memory<SetWord>();
  const unsigned last = map.cells() / 32;
  for (unsigned i = threadIdx.x; i <= last; i += kBlock) set[i] = tables.set[i];
  __syncthreads();
  const auto filter = [&](const CellMap<Word>& settled, Word word) {
    const unsigned cell = settled.cell(word);
    const SetWord near = set[cell / 32];
    if (contains(near, cell)) use(settled, word, slot_of(near, cell));
  };
  for_each_word<kBlock>(values, map, filter, [] {});
}

template <class Word>
__global__ void __launch_bounds__(kBlock)
    count_parts(DeviceValues values, CellMap<Word> map, Tables* tables, int sample) {
  const unsigned each = tables->parts_of_cell();
  const auto just_under = static_cast<float>(each) - 0.01F;
  unsigned* parts = tables->parts.data();
  const unsigned one = sample == 0 ? 1 : 0x10000;
  for_each_in_set(
      *tables, values, map, [&](const CellMap<Word>& settled, Word word, unsigned slot) {
        const auto position = settled.position(word);
        const auto part = static_cast<unsigned>((position - std::trunc(position)) * just_under);
        atomicAdd(parts + (slot * each + part), one);
      });
}

template <class Word>
__global__ void __launch_bounds__(kBlock)
    gather_keys(DeviceValues values, CellMap<Word> map, const Tables* tables, Key<Word>* keys,
                Total size, Total* written) {
  for_each_in_set(*tables, values, map, [&](const CellMap<Word>&, Word word, unsigned /*slot*/) {
    const Total at = atomicAdd(written, Total{1});
    if (at < size) keys[at] = key_of(word);
  });
}

}  // namespace randassay::stats::gap_kernels
