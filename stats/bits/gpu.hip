// The battery's kernels. Only counts ever leave the device.
#include <algorithm>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <variant>

#include <randassay/kernel.hpp>

#include "stats/bits/processor.hpp"
#include "stats/bits/sort.hpp"

namespace randassay::stats::bits {
namespace {

using std::size_t, std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;

constexpr unsigned kThreads = 256;
constexpr unsigned kWideThreads = 1024;

__device__ void add_to(uint64_t* total, uint64_t count) {
  if (count != 0) atomicAdd(reinterpret_cast<unsigned long long*>(total), count);
}

__device__ size_t first_index() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ size_t grid_threads() { return size_t{gridDim.x} * blockDim.x; }

struct Block {
  __device__ static size_t first() { return threadIdx.x; }
  __device__ static size_t size() { return blockDim.x; }
  __device__ static void sync() { __syncthreads(); }
};

template <class S>
__global__ void apply(S step, Stretches in, typename S::Element* out, size_t elements) {
  const uint8_t* from = in[blockIdx.y];
  out += blockIdx.y * elements;
  for (size_t i = first_index(); i < elements; i += grid_threads()) out[i] = step(from, i);
}

// A table too large for shared memory is counted in slices, each of which reads everything.
template <class P>
constexpr unsigned kSlice = std::min<size_t>(P::kCounters, 1 << 14);

template <class P>
__global__ void __launch_bounds__(kWideThreads) count_patterns(Stretches view, uint64_t* tally) {
  constexpr unsigned kCounters = kSlice<P>;
  auto* counts = device::shared_memory<uint32_t>();
  for (unsigned i = threadIdx.x; i < kCounters; i += blockDim.x) counts[i] = 0;
  __syncthreads();
  const unsigned slice = blockIdx.x * kCounters;
  const unsigned words = view.bytes / 4 - 1;
  for (size_t stretch = blockIdx.z; stretch < view.count; stretch += gridDim.z) {
    const uint8_t* from = view[stretch];
    for (unsigned i = blockIdx.y * blockDim.x + threadIdx.x; i < words;
         i += gridDim.y * blockDim.x) {
      P::visit(from, i, [&](unsigned counter) {
        if (kCounters == P::kCounters || counter - slice < kCounters)
          atomicAdd(&counts[counter - slice], 1U);
      });
    }
  }
  __syncthreads();
  for (unsigned i = threadIdx.x; i < kCounters; i += blockDim.x)
    add_to(&tally[slice + i], counts[i]);
}

// A thread block takes a stretch, one tile of values at a time. A table holds each value's last
// place before the tile; within it, values are chained by their low bits to find their equals.
struct GapTile {
  static constexpr unsigned kEach = 4;
  static constexpr unsigned kSize = kEach * kWideThreads;

  uint32_t numbers[Gaps::kBins];
  uint32_t reach[Gaps::kBins];
  uint32_t heads[kSize];  // Places, counted from 1; those before the tile are stale.
  uint16_t links[kSize];  // Indices in the tile, or kSize.
  uint16_t values[kSize];

  __device__ void add(uint32_t length) {
    const unsigned bin = Gaps::bin_of(length);
    atomicAdd(&numbers[bin], 1U);
    atomicAdd(&reach[bin], length - Gaps::start_of(bin));
  }

  __device__ void flush(uint64_t* all_numbers, uint64_t* all_reach) {
    __syncthreads();
    for (unsigned bin = threadIdx.x; bin < Gaps::kBins; bin += blockDim.x) {
      add_to(&all_numbers[bin], numbers[bin]);
      add_to(&all_reach[bin], reach[bin]);
      numbers[bin] = reach[bin] = 0;
    }
    __syncthreads();
  }

  __device__ void count(const uint8_t* view, uint32_t first, uint32_t size, uint32_t* last) {
    uint32_t before[kEach] = {};
    RANDASSAY_UNROLL
    for (unsigned k = 0; k < kEach; ++k) {
      const unsigned i = k * kWideThreads + threadIdx.x;
      if (i >= size) break;
      const uint16_t value = values[i] = load<uint16_t>(view, first + i);
      before[k] = last[value];
      const uint32_t head = atomicExch(&heads[value % kSize], first + i + 1);
      links[i] = head > first ? head - first - 1 : kSize;
    }
    __syncthreads();
    RANDASSAY_UNROLL
    for (unsigned k = 0; k < kEach; ++k) {
      const unsigned i = k * kWideThreads + threadIdx.x;
      if (i >= size) break;
      const uint16_t value = values[i];
      bool latest = true;
      for (unsigned j = heads[value % kSize] - first - 1; j != kSize; j = links[j]) {
        if (values[j] != value) continue;
        if (j > i) latest = false;
        if (j < i && first + j + 1 > before[k]) before[k] = first + j + 1;
      }
      if (latest) last[value] = first + i + 1;
      if (before[k] != 0) add(first + i + 1 - before[k]);
    }
    __syncthreads();
  }
};

__global__ void __launch_bounds__(kWideThreads)
    count_gaps(Stretches view, uint32_t* tables, uint64_t* tally) {
  GapTile& tile = *device::shared_memory<GapTile>();
  uint32_t* last = tables + blockIdx.x * Gaps::kValues;
  const uint32_t values = view.bytes / 2;
  for (unsigned i = threadIdx.x; i < Gaps::kBins; i += blockDim.x)
    tile.numbers[i] = tile.reach[i] = 0;
  for (size_t stretch = blockIdx.x; stretch < view.count; stretch += gridDim.x) {
    for (unsigned i = threadIdx.x; i < Gaps::kValues; i += blockDim.x) last[i] = 0;
    for (unsigned i = threadIdx.x; i < GapTile::kSize; i += blockDim.x) tile.heads[i] = 0;
    __syncthreads();
    for (uint32_t first = 0; first < values; first += GapTile::kSize) {
      tile.count(view[stretch], first, values - first, last);
    }
    tile.flush(tally, tally + Gaps::kReach);
    for (unsigned i = threadIdx.x; i < Gaps::kValues; i += blockDim.x) {
      if (last[i] != 0 && last[i] != values) tile.add(values - last[i]);
    }
    tile.flush(tally + Gaps::kCutOff, tally + Gaps::kReach);
  }
}

template <class Linear>
__global__ void __launch_bounds__(kWideThreads)
    measure_parts(Linear linear, Stretches view, uint64_t* scratch, uint64_t* tally) {
  scratch += (blockIdx.y * gridDim.x + blockIdx.x) * linear.scratch_words();
  const size_t outcome = linear.measure(Block{}, view[blockIdx.y], blockIdx.x, scratch);
  if (threadIdx.x == 0) add_to(&tally[outcome], 1);
}

template <class S>
__global__ void __launch_bounds__(kWideThreads) scan_samples(Stretches view, uint64_t* tally) {
  S::scan(Block{}, view[blockIdx.x], view.bytes, view.start + blockIdx.x * view.stride,
          [tally](size_t counter, uint64_t amount) { add_to(&tally[counter], amount); });
}

__global__ void make_spacings(const uint64_t* sorted, size_t count, uint64_t* spacings) {
  const size_t i = first_index();
  if (i < count) spacings[i] = sorted[i + 1] - sorted[i];
}

__global__ void make_recurrence_keys(Recurrence recurrence, const uint8_t* view, uint64_t* keys) {
  auto* starts = device::shared_memory<size_t>();
  if (threadIdx.x < Recurrence::kWindows) starts[threadIdx.x] = recurrence.start(view, threadIdx.x);
  __syncthreads();
  for (size_t i = first_index(); i < recurrence.keys(); i += grid_threads()) {
    uint64_t key = 0;
    for (unsigned w = 0; w < Recurrence::kWindows; ++w)
      key = Recurrence::extend(key, view[starts[w] + i]);
    keys[i] = key;
  }
}

template <class Repeats>
__global__ void count_repeats(const uint64_t* sorted, size_t count, uint64_t* tally) {
  const size_t i = first_index();
  if (i < count && Repeats::counts(sorted, i)) add_to(tally, 1);
}

device::Geometry one_each(size_t items) { return {device::blocks_for(items, kThreads), kThreads}; }

class Gpu final : public Processor {
 public:
  Memory memory() const override { return Memory::device; }

  void derive(const Step& step, const Stretches& in, uint8_t* out) override {
    const size_t bytes = output_bytes(step, in.bytes);
    std::visit([&](const auto& each) { launch_step(each, in, out, bytes); }, step);
  }

  void count(const Statistic& statistic, const Stretches& view, uint64_t* tally) override {
    std::visit([&](const auto& each) { add_samples(each, view, tally); }, statistic);
  }

 private:
  template <class S>
  void add_samples([[maybe_unused]] const S& statistic, const Stretches& view, uint64_t* tally) {
    if constexpr (std::is_base_of_v<Scan, S>) {
      device::launch(scan_samples<S>, {static_cast<unsigned>(view.count), kWideThreads}, view,
                     tally);
    } else {
      add(statistic, view, tally);
    }
  }

  template <class S>
  static void launch_step(const S& step, const Stretches& in, uint8_t* out, size_t bytes) {
    using Element = typename S::Element;
    const size_t elements = bytes / sizeof(Element);
    const unsigned per_thread = elements * in.count >= 1 << 22 ? 8 : 1;
    const dim3 grid(device::blocks_for(elements, per_thread * kThreads), in.count);
    device::launch(apply<S>, {grid, kThreads}, step, in, reinterpret_cast<Element*>(out), elements);
  }

  template <unsigned SymbolBits, unsigned Bits, unsigned Positions>
  void add(Patterns<SymbolBits, Bits, Positions> /*patterns*/, const Stretches& view,
           uint64_t* tally) const {
    using P = Patterns<SymbolBits, Bits, Positions>;
    constexpr unsigned kSlices = P::kCounters / kSlice<P>;
    // A block must count enough to repay clearing and merging its table.
    const size_t patterns = view.count * view.bytes * 8 / SymbolBits;
    const size_t blocks = std::clamp<size_t>(patterns / (4 * kSlice<P>), 1,
                                             std::max(1U, 2 * multiprocessors_ / kSlices));
    const size_t across = std::min(blocks, view.count);
    const dim3 grid(kSlices, blocks / across, across);
    device::launch(count_patterns<P>, {grid, kWideThreads, kSlice<P> * sizeof(uint32_t)}, view,
                   tally);
  }

  void add(Gaps /*gaps*/, const Stretches& view, uint64_t* tally) {
    // More tables than this would fall out of the second-level cache.
    const unsigned blocks = std::min<size_t>(view.count, multiprocessors_);
    device::launch(count_gaps, {blocks, kWideThreads, sizeof(GapTile)}, view,
                   work_.get<uint32_t>(blocks * Gaps::kValues), tally);
  }

  void add(const Complexity& complexity, const Stretches& view, uint64_t* tally) {
    launch_parts(complexity, complexity.length / 128, view, tally);
  }

  void add(const Lattice& lattice, const Stretches& view, uint64_t* tally) {
    launch_parts(lattice, 1, view, tally);
  }

  void add(const Rank& rank, const Stretches& view, uint64_t* tally) {
    launch_parts(rank, rank.size, view, tally);
  }

  void add(const Collisions& collisions, const Stretches& view, uint64_t* tally) {
    for (size_t i = 0; i < view.count; ++i) {
      count_sorted<Collisions>(keys_of(view[i]), collisions.keys, collisions.bits, tally);
    }
  }

  void add(const Birthday& birthday, const Stretches& view, uint64_t* tally) {
    const size_t count = birthday.keys - 1;
    auto* spacings = work_.get<uint64_t>(count);
    for (size_t i = 0; i < view.count; ++i) {
      const uint64_t* sorted =
          count_sorted<Collisions>(keys_of(view[i]), birthday.keys, birthday.bits, tally + 1);
      device::launch(make_spacings, one_each(count), sorted, count, spacings);
      count_sorted<Birthday>(spacings, count, birthday.bits, tally);
    }
  }

  void add(const Recurrence& recurrence, const Stretches& view, uint64_t* tally) {
    auto* keys = work_.get<uint64_t>(recurrence.keys());
    const device::Geometry shape{device::blocks_for(recurrence.keys(), 8 * kThreads), kThreads,
                                 Recurrence::kWindows * sizeof(size_t)};
    for (size_t i = 0; i < view.count; ++i) {
      device::launch(make_recurrence_keys, shape, recurrence, view[i], keys);
      count_sorted<Collisions>(keys, recurrence.keys(), 64, tally);
    }
  }

  template <class Linear>
  void launch_parts(const Linear& linear, size_t width, const Stretches& view, uint64_t* tally) {
    const unsigned threads = std::clamp<size_t>(width, 1, kWideThreads);
    device::launch(measure_parts<Linear>, {dim3(linear.parts(), view.count), threads}, linear, view,
                   work_.get<uint64_t>(linear.parts() * view.count * linear.scratch_words()),
                   tally);
  }

  template <class Repeats>
  const uint64_t* count_sorted(const uint64_t* keys, size_t count, int bits, uint64_t* tally) {
    const uint64_t* sorted = sorter_.sort(keys, count, bits);
    device::launch(count_repeats<Repeats>, one_each(count), sorted, count, tally);
    return sorted;
  }

  static const uint64_t* keys_of(const uint8_t* view) {
    return reinterpret_cast<const uint64_t*>(view);
  }

  unsigned multiprocessors_ = device::properties().multiprocessors;
  Scratch work_{Memory::device};
  DeviceSorter sorter_;
};

}  // namespace

std::unique_ptr<Processor> make_gpu_processor() { return std::make_unique<Gpu>(); }

}  // namespace randassay::stats::bits
