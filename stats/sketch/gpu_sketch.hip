#include <randassay/kernel.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

#include <randassay/detail/sketch/block_scanner.hpp>
#include "stats/order/device_team.hpp"
#include "stats/sketch/cpu_sketch.hpp"
#include "stats/sketch/gpu_sketch.hpp"
#include "stats/values/device_values.hpp"

namespace randassay::stats {
namespace {

// Readers give the kernels groups and single values of T.
template <class T>
struct FloatReader {
  using Value = T;
  const void* data;

  __device__ Group<T> group(std::uint64_t i) const { return static_cast<const Group<T>*>(data)[i]; }
  __device__ T value(std::uint64_t i) const { return static_cast<const T*>(data)[i]; }
};

// All threads take the same branch on the stored type, so one kernel can serve all eight.
template <class T>
struct IntegerReader {
  using Value = T;
  const void* data;
  Intake intake;

  __device__ Group<T> group(std::uint64_t i) const {
    return visit_integer(intake.stored, [&](auto zero) {
      const auto stored = FloatReader<decltype(zero)>{data}.group(i);
      Group<T> converted;
      RANDASSAY_UNROLL
      for (int k = 0; k < kGroup; ++k) converted.values[k] = intake.convert<T>(stored.values[k]);
      return converted;
    });
  }
  __device__ T value(std::uint64_t i) const {
    return visit_integer(intake.stored, [&](auto zero) {
      return intake.convert<T>(FloatReader<decltype(zero)>{data}.value(i));
    });
  }
};

template <class F>
void with_reader(const Plan& plan, View values, F f) {
  if (is_floating(values.type())) {
    visit_floating(values.type(), [&]<class T>(T) { f(FloatReader<T>{values.data()}); });
  } else if (plan.binning.type == Type::f32) {
    f(IntegerReader<float>{values.data(), plan.intake});
  } else {
    f(IntegerReader<double>{values.data(), plan.intake});
  }
}

template <class Reader, class T = typename Reader::Value>
__global__ void __launch_bounds__(kScanThreads, 2)
    scan_groups(ScanTarget<T> target, Reader reader, std::uint64_t count, std::uint64_t first,
                ScoreGroup* scores) {
  BlockScanner<T> scanner(target);
  const std::uint64_t stride = std::uint64_t{gridDim.x} * blockDim.x;
  for (std::uint64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride) {
    scanner.scan(reader.group(i), first + i * kGroup, scores != nullptr ? scores + i : nullptr,
                 [reader, i] { return reader.group(i + 1); });
  }
  scanner.flush();
}

constexpr unsigned kWatchThreads = 512;
constexpr int kWords = kWindow / 4;

// A window's series, four values to a word, each followed by a word of zeros.
struct WatchMemory {
  int words[kSeriesCount][kWords + 1];
  int totals[kSeriesCount];
  unsigned pairs[kPairClasses * kPairClasses];
  unsigned trailing_zeros[65];
};

template <class Reader, class T = typename Reader::Value>
__device__ void score_window(const BinMap<Work<T>>& map, const std::int8_t* scores,
                             const Reader& reader, std::uint64_t start, WatchMemory& memory) {
  int totals[kSeriesCount] = {};
  for (int word = threadIdx.x; word < kWords; word += kWatchThreads) {
    int score[4];
    unsigned packed[kSeriesCount] = {};
    RANDASSAY_UNROLL
    for (int i = 0; i < 4; ++i) {
      const T value = reader.value(start + 4 * word + i);
      score[i] = scores[map(widen(value))];  // NOLINT(bugprone-signed-char-misuse): a number
      if (4 * word < kLowBitValues) atomicAdd(memory.trailing_zeros + trailing_zeros(value), 1U);
      RANDASSAY_UNROLL
      for (int series = 0; series < kSeriesCount; ++series) {
        totals[series] += series_value(series, score[i]);
        packed[series] |= (series_value(series, score[i]) & 0xFFU) << 8 * i;
      }
    }
    atomicAdd(memory.pairs + pair_counter(score[0], score[1]), 1U);
    atomicAdd(memory.pairs + pair_counter(score[2], score[3]), 1U);
    RANDASSAY_UNROLL
    for (int series = 0; series < kSeriesCount; ++series)
      memory.words[series][word] = packed[series];
  }
  RANDASSAY_UNROLL
  for (int series = 0; series < kSeriesCount; ++series) {
    const int total = team_sum(totals[series]);
    if (threadIdx.x % kTeam == 0) atomicAdd(memory.totals + series, total);
  }
}

__device__ void add_lag(int i, const WatchMemory& memory, Sums& sums) {
  const Lag lag = lag_at(i);
  const int* words = memory.words[lag.series];
  const int skip = lag.distance / 4;
  const int shift = 8 * (lag.distance % 4);
  const int firsts = lag.from_even ? 0x00FF00FF : -1;
  int product = 0;
  const auto add = [&](int word) {
    const std::uint64_t later = std::uint64_t{static_cast<unsigned>(words[word + skip + 1])} << 32 |
                                static_cast<unsigned>(words[word + skip]);
    product = add_products(words[word] & firsts, static_cast<int>(later >> (shift & 31)), product);
  };
  constexpr int kAtOnce = 8;
  int word = threadIdx.x % kTeam;
  for (; word + skip + (kAtOnce - 1) * kTeam < kWords; word += kAtOnce * kTeam) {
    RANDASSAY_UNROLL
    for (int k = 0; k < kAtOnce; ++k) add(word + k * kTeam);
  }
  for (; word + skip < kWords; word += kTeam) add(word);
  const auto* values = reinterpret_cast<const std::int8_t*>(words);
  int unpaired = 0;
  for (int j = threadIdx.x % kTeam; j < lag.distance; j += kTeam)
    unpaired += values[j] + values[kWindow - 1 - j];
  product = team_sum(product);
  unpaired = team_sum(unpaired);
  if (threadIdx.x % kTeam != 0) return;
  add_to(sums.products[i], product);
  add_to(sums.members[i],
         lag.from_even ? memory.totals[lag.series] : 2 * memory.totals[lag.series] - unpaired);
}

struct WatchList {
  std::uint64_t first_window;
  std::uint64_t first_rank;
  unsigned count;
  bool packed;  // Whether the values are those of the watched windows alone.

  // Where the kth watched window starts.
  __device__ std::uint64_t start(unsigned k) const {
    return kWindow * (packed ? k : watched_window(first_rank + k) - first_window);
  }
};

__global__ void count_residues(DeviceValues values, WatchList list, int low_values, int odd_values,
                               Count* counters) {
  for (int i = threadIdx.x; i < low_values; i += blockDim.x) {
    values.with(list.start(blockIdx.x) + i, [&](auto value) {
      add_to(counters[residue_counter(value, false)], 1);
      if (i < odd_values) add_to(counters[residue_counter(value, true)], 1);
    });
  }
}

template <class Reader, class T = typename Reader::Value>
__global__ void __launch_bounds__(kWatchThreads)
    watch_windows(BinMap<Work<T>> map, const std::int8_t* scores, Reader reader, WatchList list,
                  Sums* sums, WindowSums* window_sums) {
  WatchMemory& memory = *device::shared_memory<WatchMemory>();
  for (unsigned i = threadIdx.x; i < sizeof memory / 4; i += kWatchThreads)
    device::shared_memory<unsigned>()[i] = 0;
  __syncthreads();
  for (unsigned k = blockIdx.x; k < list.count; k += gridDim.x) {
    score_window(map, scores, reader, list.start(k), memory);
    __syncthreads();
    for (int i = threadIdx.x / kTeam; i < kLagCount; i += kWatchThreads / kTeam)
      add_lag(i, memory, *sums);
    __syncthreads();
    if (threadIdx.x == 0) {
      window_sums[k] = {{memory.totals[kScore], memory.totals[kSquare]}};
      for (int& total : memory.totals) total = 0;
    }
    __syncthreads();
  }
  for (unsigned i = threadIdx.x; i < kPairClasses * kPairClasses; i += kWatchThreads) {
    if (memory.pairs[i] != 0) add_to(sums->pairs[i], memory.pairs[i]);
  }
  if (threadIdx.x < 65)
    add_to(sums->trailing_zeros[threadIdx.x], memory.trailing_zeros[threadIdx.x]);
}

}  // namespace

GpuSketch::GpuSketch(Sketch& sketch)
    : sketch_(sketch),
      multiprocessors_(device::properties().multiprocessors),
      memory_(sizeof(State) + (plan().anchors ? kMaxAnchors : 0) * sizeof(Anchor), Memory::device),
      order_(multiprocessors_) {
  device::set(state(), 0, offsetof(State, discarded));
  device::copy(state()->scores, plan().scores.data(), plan().scores.size());
}

void GpuSketch::add(std::uint64_t first, View values) {
  const std::size_t whole = values.size() / kWindow * kWindow;
  sketch_.anchors().reach(first + values.size());
  // Groups are loaded in wide words, so values that start between them are moved first.
  const bool aligned = reinterpret_cast<std::uintptr_t>(values.data()) % alignof(Group<float>) == 0;
  const std::size_t step = aligned ? GpuOrder::kChunk : std::size_t{1} << 26;
  Buffer<std::byte> moved(aligned ? 0 : std::min(step, whole) * size_of(values.type()),
                          Memory::device);
  for (std::size_t start = 0; start < whole; start += step) {
    View windows = values.subview(start, std::min(step, whole - start));
    if (!aligned) {
      device::copy(moved.data(), windows.data(), windows.bytes());
      windows = View(moved.data(), windows.size(), windows.type(), Memory::device);
    }
    scan(first + start, windows, tally());
    // The first touch of fresh pages takes about a millisecond, which the GPU need not wait for.
    sketch_.partial(0);
    if (plan().anchors) sketch_.anchors().prepare(std::min<std::size_t>(whole / kGroup, 1 << 16));
    const std::uint64_t end = first + start + windows.size();
    watch_and_order((first + start) / kWindow, end / kWindow, windows, false);
    // Fewer anchors may yet be enough, if the run goes on.
    while (!collect_anchors(sketch_.anchors().threshold()))
      scan(first + start, windows, &state()->discarded);
  }
  const View rest = values.subview(whole, kWindow);
  Buffer<std::byte> copied(rest.bytes(), Memory::host);
  device::copy(copied.data(), rest.data(), rest.bytes());
  sketch_on_cpu(sketch_, 0, first + whole, View(copied.data(), rest.size(), rest.type()));
}

void* GpuSketch::room_for_scores(std::size_t size) {
  return sketch_.order() != nullptr ? order_.room(size) : nullptr;
}

bool GpuSketch::collect_anchors(std::uint32_t threshold) {
  if (!plan().anchors) return true;
  const AnchorList list = anchor_list();
  Count found = 0;
  device::copy(&found, list.size, sizeof found);
  device::set(list.size, 0, sizeof found);
  if (found > list.capacity) {
    sketch_.anchors().overflow_at(threshold);
    return false;
  }
  // In pieces that stay in the cache, and need few fresh pages.
  constexpr std::size_t kPiece = 1 << 13;
  if (copied_anchors_.empty()) copied_anchors_ = Buffer<Anchor>(kPiece, Memory::host);
  for (std::size_t done = 0; done < found; done += kPiece) {
    const std::size_t count = std::min<std::size_t>(kPiece, found - done);
    device::copy(copied_anchors_.data(), list.slots + done, count * sizeof(Anchor));
    sketch_.anchors().add({copied_anchors_.data(), count});
  }
  return true;
}

void GpuSketch::scan(std::uint64_t first, const View& windows, Tally* into) {
  const std::uint64_t groups = windows.size() / kGroup;
  const unsigned blocks = std::min(device::blocks_for(groups, kScanThreads), 4U * multiprocessors_);
  with_reader(plan(), windows, [&]<class Reader>(Reader reader) {
    using T = typename Reader::Value;
    const ScanTarget<T> target{plan().rules<T>(sketch_.anchors().threshold()), into, anchor_list(),
                               state()->scores};
    device::launch(scan_groups<Reader>, {blocks, kScanThreads, kScanSharedBytes}, target, reader,
                   groups, first, static_cast<ScoreGroup*>(room_for_scores(windows.size())));
  });
}

std::uint64_t GpuSketch::add_fused(const FusedScan& scan, std::uint64_t start,
                                   std::uint64_t windows,
                                   const std::function<bool(std::uint64_t)>& advance) {
  const Type type = plan().binning.type;
  // Two blocks fill a multiprocessor.
  const std::uint64_t batch = std::uint64_t{2} * kScanThreads * std::min(multiprocessors_, 512);
  // The first batch has the most watched windows; a later one can cut two more stretches.
  const std::size_t room =
      (watched_before(std::min(start + batch, windows)) - watched_before(start) + 2) * kWindow;
  Buffer<std::byte> watched(room * size_of(type), Memory::device);
  sketch_.anchors().reach(windows * kWindow);
  const std::uint32_t threshold = sketch_.anchors().threshold();
  const std::any target = visit_floating(type, [&]<class T>(T) {
    return std::any(
        ScanTarget<T>{plan().rules<T>(threshold), tally(), anchor_list(), state()->scores});
  });
  for (std::uint64_t first = start; first < windows; first += batch) {
    const std::uint64_t end = std::min(first + batch, windows);
    scan({target, first, end, watched.data(), room_for_scores((end - first) * kWindow)});
    watch_and_order(first, end, View(watched.data(), room, type, Memory::device), true);
    collect_anchors(threshold);
    if (!advance((end - first) * kWindow)) return end;
  }
  return windows;
}

void GpuSketch::watch_and_order(std::uint64_t first, std::uint64_t end, View windows, bool packed) {
  const std::uint64_t rank = watched_before(first);
  const WatchList list{first, rank, static_cast<unsigned>(watched_before(end) - rank), packed};
  if (list.count != 0 && plan().residues != Residues::none) {
    device::launch(count_residues, {list.count, kWatchThreads}, DeviceValues(windows), list,
                   plan().residue_values(false), plan().residue_values(true),
                   &state()->residues[0]);
  }
  if (plan().scores.empty()) return;
  const unsigned blocks = std::clamp(list.count, 1U, 4U * multiprocessors_);
  with_reader(plan(), windows, [&]<class Reader>(Reader reader) {
    device::launch(watch_windows<Reader>, {blocks, kWatchThreads, sizeof(WatchMemory)},
                   plan().binning.for_type<typename Reader::Value>(), &state()->scores[0], reader,
                   list, &state()->tally.sums, &state()->window_sums[0]);
  });
  // Its kernels are launched before anything is read back, so that the GPU does not wait.
  order_.add(*sketch_.order(), first * kWindow, (end - first) * kWindow);
  std::vector<WindowSums> sums(list.count);
  device::copy(sums.data(), state()->window_sums, sums.size() * sizeof(WindowSums));
  Course& course = sketch_.partial(0).course;
  for (unsigned k = 0; k < list.count; ++k)
    course.add_window(watched_window(rank + k), kWindow, sums[k]);
}

void GpuSketch::collect() {
  if (OrderCounts* counts = sketch_.order()) order_.collect(*counts);
  Partial counted;
  device::copy(counted.tally.get(), tally(), sizeof(Tally));
  counted.residues.resize(plan().residues == Residues::none ? 0 : kResidueCounters);
  device::copy(counted.residues.data(), state()->residues, counted.residues.size() * sizeof(Count));
  sketch_.partial(0).merge(counted);
  device::set(state(), 0, offsetof(State, anchor_count));
}

}  // namespace randassay::stats
