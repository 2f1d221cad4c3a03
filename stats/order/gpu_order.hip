#include <randassay/kernel.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <numeric>
#include <utility>

#include "stats/order/gpu_order.hpp"
#include "stats/order/odd_lanes.hpp"
#include "stats/order/order_kernels.hpp"

namespace randassay::stats {
namespace {

using std::size_t;

constexpr size_t kEdge = Stretches::kScannedEdge;
// So few scores take the CPU less time than the kernels take to start.
constexpr size_t kFewestForKernels = 1 << 18;
static_assert(kFewestForKernels > kFoldModuli[1] && kFewestForKernels > 2 * kEdge);
static_assert(kFoldModuli[1] <= PackedFold::kPlane);

// Where all scores are stored, chunks are short enough for their memory to be kept for the next
// run. With axes they are longer, since the host then waits for each.
constexpr size_t kLongestStored = size_t{1} << 27;
constexpr size_t kLongestWithAxes = size_t{1} << 29;
static_assert(GpuOrder::kLongestChunk / kGroup / kFoldModuli[0] < kPackingOfStored.most_in_slot());

constexpr int kFineDoublings = std::countr_zero(kWindow / kFinestUnit);
constexpr size_t kFineRecords = kFineDoublings * kStretchLengths * kBunched;

// From this stride on, a team sums a run.
constexpr uint64_t kLongRun = 128;
// A short table is kept in several copies, so that fewer threads add to one place.
constexpr uint64_t kFewestEntries = 4096;

device::Geometry threads(uint64_t count) { return {device::blocks_for(count, kThreads), kThreads}; }

// Room for so many items, which are set to zero.
template <class T>
T* zeros(device::Workspace<T>& items, size_t count) {
  device::set(items.reserve(count), 0, count * sizeof(T));
  return items.data();
}

template <class T>
std::vector<T> copy_to_host(const T* items, size_t count) {
  std::vector<T> copied(count);
  device::copy(copied.data(), items, count * sizeof(T));
  return copied;
}

const ScoreGroup* groups_at(const std::int8_t* scores) {
  return reinterpret_cast<const ScoreGroup*>(scores);
}

// Adds the runs of `size` scores, from the value numbered `first`, to a table whose indices repeat
// with `period`. Short runs can go to another such table as well, from the same read of memory.
void sum_runs(const std::int8_t* scores, uint64_t first, size_t size, uint64_t period,
              const RunTable& table, const RunTable& other = {}) {
  if (table.stride >= kLongRun) {
    return device::launch(sum_long_runs,
                          threads(uint64_t{device::blocks_for(size, kSlice)} * kTeam), scores,
                          first, first + size, table);
  }
  // The columns repeat with the indices. So many keep the memory busy, and each more would cost
  // atomic additions.
  constexpr uint64_t kUsualColumns = 1 << 16;
  const uint64_t count = size / kGroup;
  const uint64_t repeat = period / std::gcd<uint64_t>(period, kGroup);
  const uint64_t columns = std::max<uint64_t>(kUsualColumns / repeat, 1) * repeat;
  device::launch(sum_short_runs, threads(std::min(columns, count)), groups_at(scores), count, first,
                 columns, table, other);
}

// The number whose product with x leaves 1, modulo a prime: by Fermat, x^(prime - 2).
unsigned inverse(uint64_t x, uint64_t prime) {
  uint64_t power = 1;
  for (uint64_t exponent = prime - 2; exponent != 0; exponent /= 2, x = x * x % prime)
    power = exponent % 2 != 0 ? power * x % prime : power;
  return static_cast<unsigned>(power);
}

// How many of `size` values, from the one so far from the origin, are among the first `most`.
size_t among_first(size_t most, uint64_t from_origin, size_t size) {
  return std::min<uint64_t>(size, most - std::min<uint64_t>(most, from_origin));
}

// These three are the host's tasks for the stretches of a chunk. `first` numbers the first value of
// what they are given.
void add_records(Stretches& stretches, uint64_t first, std::span<const Count> records) {
  StretchRecords found;
  for (int k = 0; k < std::ssize(records); ++k) {
    if (records[k] == 0) continue;
    const Scale scale{k / kBunched / kStretchLengths, k / kBunched % kStretchLengths};
    found[scale.number()].of[k % kBunched].offer(
        {PackedExtreme::key(records[k]), first + PackedExtreme::unit(records[k]) * scale.unit()});
  }
  stretches.flush(found);
}

void add_edge(Stretches& stretches, uint64_t first, Scores scores) {
  StretchRecords found;
  stretches.add(found, first, scores);
  stretches.flush(found);
}

void add_windows(Stretches& stretches, uint64_t first, std::span<const UnitSums> windows) {
  std::vector<ScoreSums> before(windows.size() + 1);
  ScoreSums sums;
  for (size_t k = 0; k < windows.size(); ++k)
    before[k + 1] = sums += {windows[k].level, windows[k].square};
  StretchRecords found;
  stretches.add_windows(found, first, before);
  stretches.flush(found);
}

}  // namespace

template <class T>
T* GpuOrder::scratch(size_t count) {
  return reinterpret_cast<T*>(scratch_.reserve(count * sizeof(T)));
}

size_t GpuOrder::longest_chunk(const OrderCounts& counts, uint64_t first) {
  if (!counts.axes.empty()) return kLongestWithAxes;
  return counts.to_scan(first, 1) != 0 ? kLongestStored : kLongestChunk;
}

ScoreTargets GpuOrder::begin(const OrderCounts& counts, uint64_t first, size_t size,
                             FoldPacking packing) {
  const size_t stored =
      size < kFewestForKernels || !counts.axes.empty()
          ? size
          : std::max<size_t>({kEdge, counts.to_scan(first, size),
                              among_first(Head::kMarked, first - counts.origin, size)});
  chunk_ = {scores_.reserve(stored), first, size};
  packing_ = packing;
  targets_ = {};
  targets_.stored = reinterpret_cast<ScoreGroup*>(scores_.data());
  targets_.stored_groups = stored / kGroup;
  if (size < kFewestForKernels) return targets_;

  targets_.last_edge = reinterpret_cast<ScoreGroup*>(last_edge_.reserve(kEdge));
  targets_.last_edge_start = (size - kEdge) / kGroup;
  targets_.windows = zeros(windows_, size / kWindow);
  const size_t words = size_t{PackedFold::kPlane} * packing.words();
  zeros(packed_folds_, 2 * words);
  for (const int fold : {0, 1}) {
    targets_.folds[fold] = {packed_folds_.data() + fold * words, kFoldModuli[fold],
                            inverse(packing.groups_apart, kFoldModuli[fold])};
  }
  return targets_;
}

void GpuOrder::sum(OrderCounts& counts, HostTasks& tasks) {
  if (!targets_.wants_sums()) return;
  Stretches& stretches = counts.stretches;
  const uint64_t first = chunk_.first;
  mark_head(counts.head, first - counts.origin, tasks);
  unpack_folds(first - counts.origin);

  tasks.add(chunk_.scores, kEdge, std::bind_front(add_edge, std::ref(stretches), first));
  tasks.add(last_edge_.data(), kEdge,
            std::bind_front(add_edge, std::ref(stretches), first + chunk_.size - kEdge));
  constexpr size_t kWindowsInTask = 1 << 13;
  const auto inner = tasks.downloads().start(windows_.data() + kEdge / kWindow,
                                             (chunk_.size - 2 * kEdge) / kWindow);
  for (size_t at = 0; at < inner.size(); at += kWindowsInTask) {
    tasks.add(std::bind_front(add_windows, std::ref(stretches), first + kEdge + at * kWindow,
                              inner.subspan(at, std::min(kWindowsInTask, inner.size() - at))));
  }

  const size_t size = counts.to_scan(first, chunk_.size);
  if (size == 0) return;
  sum_runs(chunk_.scores, first, size, std::lcm(kLanePeriods[0], kLanePeriods[1]),
           table_for(counts.lanes[0]), table_for(counts.lanes[1]));
  tasks.add(scan_fine_scales(size), kFineRecords,
            std::bind_front(add_records, std::ref(stretches), first));
  counts.scanned += size;
}

void GpuOrder::unpack_folds(uint64_t from_origin) {
  if (folds_.empty()) zeros(folds_, kFoldModuli[0] + kFoldModuli[1]);
  const auto kernel = packing_.fields == kPackingOfStored.fields
                          ? unpack_fold<kPackingOfStored.fields>
                          : unpack_fold<kPackingOfFused.fields>;
  const uint64_t values_apart = uint64_t{packing_.groups_apart} * kGroup;
  std::uint32_t* cells = folds_.data();
  for (const PackedFold& fold : targets_.folds) {
    device::launch(kernel, threads(fold.modulus), fold, values_apart,
                   inverse(values_apart, fold.modulus), from_origin % fold.modulus, cells);
    cells += fold.modulus;
  }
}

void GpuOrder::mark_head(Head& head, uint64_t from_origin, HostTasks& tasks) {
  const size_t size = among_first(Head::kMarked, from_origin, chunk_.size);
  if (size == 0) return;
  const size_t groups = size / kGroup;
  auto* marks = scratch<std::uint16_t>(kTailMarks * groups + CountedLanes::kSize);
  device::launch(mark_groups, threads(groups), groups_at(chunk_.scores), groups, head.cuts(),
                 marks);
  for (int mark = 0; mark < kTailMarks; ++mark) {
    tasks.add(reinterpret_cast<const std::uint8_t*>(marks + mark * groups), size / 8,
              std::bind_front(&Head::set_marks, &head, mark, from_origin));
  }
  if (const size_t kept = among_first(Head::kScores, from_origin, size); kept != 0)
    tasks.add(chunk_.scores, kept, std::bind_front(&Head::set_scores, &head, from_origin));
  if (size < Head::kMarked) return;

  std::uint16_t* lanes = marks + kTailMarks * groups;
  device::launch(count_lanes_of_marks,
                 {kTailMarks * CountedLanes::kPeriods, kThreads, kLongestPeriod * sizeof(unsigned)},
                 reinterpret_cast<const unsigned*>(marks),
                 static_cast<unsigned>(tried_in(size) / 32), lanes);
  tasks.add(lanes, CountedLanes::kSize, std::bind_front(&Head::set_lane_counts, &head));
}

const Count* GpuOrder::scan_fine_scales(size_t size) {
  // The scratch memory holds the records, and then the units of each doubling in turn.
  auto count = static_cast<unsigned>(size / kFinestUnit);
  auto* records = scratch<Count>(kFineRecords + count);
  device::set(records, 0, kFineRecords * sizeof(Count));
  auto* units = reinterpret_cast<UnitSums*>(records + kFineRecords);
  const auto geometry = [&] {
    return threads(std::min(count / 2, 4 * kThreads * multiprocessors_));
  };
  device::launch(scan_stretches<0, ScoreGroup>, geometry(), groups_at(chunk_.scores), count, units,
                 records);
  for (int doublings = 1; doublings < kFineDoublings; ++doublings, units += count) {
    count /= 2;
    device::launch(scan_stretches<kFirstCoarseLength, UnitSums>, geometry(),
                   static_cast<const UnitSums*>(units), count, units + count,
                   records + doublings * kStretchLengths * kBunched);
  }
  return records;
}

void GpuOrder::add_stored(OrderCounts& counts) {
  if (!targets_.wants_sums())
    return counts.add(0, chunk_.first, copy_to_host(chunk_.scores, chunk_.size));
  for (AxisCounts& axis : counts.axes) {
    for (size_t at = 0; at < chunk_.size; at += kLongestWithAxes) {
      const Chunk part{chunk_.scores + at, chunk_.first + at,
                       std::min(kLongestWithAxes, chunk_.size - at)};
      if (axis.indices) {
        sum_runs(part.scores, part.first, part.size, axis.indices->layout().period(),
                 table_for(*axis.indices));
      }
      if (axis.rows) add_rows(*axis.rows, part);
      add_neighbours(axis.neighbours, part);
    }
  }
}

RunTable GpuOrder::table_for(const IndexSums& indices) {
  const AxisLayout layout = indices.layout();
  const uint64_t copies = (kFewestEntries + layout.length - 1) / layout.length;
  device::Workspace<ScoreSums>& table = tables_[&indices];
  if (table.empty()) zeros(table, copies * indices.sums().size());
  return {layout.stride, 0, copies * layout.length, table.size(), table.data()};
}

void GpuOrder::add_rows(RowExtremes& rows, Chunk whole) {
  constexpr size_t kMostRows = 1 << 20;
  constexpr size_t kSearchers = 2 * kThreads;
  const uint64_t stride = rows.stride();
  const size_t step = std::min<uint64_t>(stride, kLongestWithAxes) * kMostRows;
  for (size_t at = 0; at < whole.size; at += step) {
    const Chunk chunk{whole.scores + at, whole.first + at, std::min(step, whole.size - at)};
    const RunCuts cuts(chunk.first, chunk.size, stride);
    const size_t parts = cuts.runs + 2;
    auto* found = scratch<Extremes>(kSearchers + parts * sizeof(ScoreSums) / sizeof(Extremes) + 1);
    auto* sums = reinterpret_cast<ScoreSums*>(found + kSearchers);
    device::set(sums, 0, parts * sizeof(ScoreSums));
    sum_runs(chunk.scores, chunk.first, chunk.size, chunk.size,
             {stride, chunk.first / stride, parts, parts, sums});
    const ScoreSums* whole_rows = sums + (cuts.head != 0 ? 1 : 0);
    device::launch(find_odd_rows, threads(kSearchers), whole_rows, cuts.runs, stride, found);
    Extremes oddest;
    for (const Extremes& some : copy_to_host(found, kSearchers)) oddest.merge(some);
    rows.add_rows(oddest, chunk.first + cuts.head);
    if (cuts.head != 0) rows.add_part(chunk.first, cuts.head, copy_to_host(sums, 1)[0]);
    if (cuts.tail != 0)
      rows.add_part(chunk.first + chunk.size - 1, cuts.tail,
                    copy_to_host(whole_rows + cuts.runs, 1)[0]);
  }
}

void GpuOrder::add_neighbours(Neighbours& neighbours, Chunk chunk) {
  if (const auto open = pairs_.find(&neighbours);
      open != pairs_.end() && open->second.end != chunk.first) {
    HostTasks tasks;
    collect_pairs(neighbours, tasks);
    tasks.run(1);
  }
  OpenPairs& open = pairs_[&neighbours];
  if (open.sums.empty()) {
    open.first = chunk.first;
    zeros(open.sums, 1);
    for (auto& edge : open.edges) edge.reserve(neighbours.width());
  }
  open.end = chunk.first + chunk.size;

  const AxisLayout layout = neighbours.layout();
  const uint64_t stride = layout.stride;
  const auto scores_from = [&](uint64_t number) { return chunk.scores + (number - chunk.first); };
  const auto sum = [&](const std::int8_t* earlier, uint64_t number, uint64_t count) {
    const uint64_t most_threads = uint64_t{8} * kThreads * std::max(multiprocessors_, 4);
    device::launch(sum_neighbours, threads(std::min(count, most_threads)), earlier,
                   scores_from(number + stride), count, number, layout, layout.period(),
                   neighbours.width(), open.sums.data());
  };
  // Calls use(place, number, count) for the parts of [from, to) that have a place in an edge.
  const auto for_each_part = [&](const device::Workspace<std::int8_t>& edge, uint64_t from,
                                 uint64_t to, auto use) {
    for (; from < to; from += stride - from % stride) {
      if (const uint64_t in_run = from % stride; in_run < edge.size())
        use(edge.data() + in_run, from, std::min<uint64_t>(to - from, edge.size() - in_run));
    }
  };
  const auto keep = [&](std::int8_t* place, uint64_t number, uint64_t count) {
    device::copy(place, scores_from(number), count);
  };
  const auto one_stride_before = [&](uint64_t number) {
    return std::max(number, open.first + stride) - stride;
  };
  const uint64_t last_stride = one_stride_before(open.end);
  for_each_part(open.edges[1], one_stride_before(chunk.first), std::min(chunk.first, last_stride),
                sum);
  if (stride < chunk.size) sum(chunk.scores, chunk.first, chunk.size - stride);
  for_each_part(open.edges[0], chunk.first, std::min(open.end, open.first + stride), keep);
  for_each_part(open.edges[1], std::max(chunk.first, last_stride), open.end, keep);
}

void GpuOrder::collect_pairs(Neighbours& neighbours, HostTasks& tasks) {
  const auto found = pairs_.extract(&neighbours);
  if (!found) return;
  const OpenPairs& open = found.mapped();
  tasks.add(open.sums.data(), 1, [&neighbours](auto sums) { neighbours.add_sums(sums[0]); });
  const std::array edges = {tasks.downloads().start(open.edges[0].data(), neighbours.width()),
                            tasks.downloads().start(open.edges[1].data(), neighbours.width())};
  tasks.add([&neighbours, edges, first = open.first, end = open.end] {
    const uint64_t stride = neighbours.layout().stride;
    std::vector<std::int8_t> part;
    neighbours.add_edges(first, end - first, [&](uint64_t offset, size_t count) -> Scores {
      const Scores edge = edges[offset + count <= stride ? 0 : 1];
      const Scores from = edge.subspan((first + offset) % stride);
      if (count <= from.size()) return from.first(count);
      part.assign(from.begin(), from.end());
      part.insert(part.end(), edge.begin(), edge.begin() + (count - from.size()));
      return part;
    });
  });
}

void GpuOrder::collect(OrderCounts& counts, HostTasks& tasks) {
  if (const auto folds = std::exchange(folds_, {}); !folds.empty()) {
    for (const int fold : {0, 1}) {
      tasks.add(folds.data() + fold * size_t{kFoldModuli[0]}, kFoldModuli[fold],
                [fold, &counts](auto cells) { counts.folds.add_cells(fold, cells); });
    }
  }
  const auto collect_table = [&](IndexSums& indices) {
    constexpr size_t kIndicesInTask = 1 << 16;
    const auto table = tables_.extract(&indices);
    if (!table) return;
    const auto sums = tasks.downloads().start(table.mapped().data(), table.mapped().size());
    for (size_t at = 0; at < sums.size(); at += kIndicesInTask) {
      tasks.add(std::bind_front(&IndexSums::add_sums, &indices,
                                sums.subspan(at, std::min(kIndicesInTask, sums.size() - at)), at));
    }
  };
  for (IndexSums& lanes : counts.lanes) collect_table(lanes);
  for (AxisCounts& axis : counts.axes) {
    if (axis.indices) collect_table(*axis.indices);
    collect_pairs(axis.neighbours, tasks);
  }
}

}  // namespace randassay::stats
