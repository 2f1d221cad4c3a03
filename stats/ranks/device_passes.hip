// The cell passes on the GPU, and the small kernels that choose cells between them.
#include <algorithm>
#include <cstddef>
#include <numeric>

#include "stats/ranks/device_kernels.hpp"

namespace randassay::stats {
namespace {

using namespace gap_kernels;

// The running sums of Tables::through, first within each block of cells and then across them.
__global__ void sum_within_blocks(Tables* tables) {
  auto* sums = device::shared_memory<Total>();
  for (int sample = 0; sample < 2; ++sample) {
    Total own = tables->through[sample][thread_index()];
    for (unsigned back = 1; back < kWideBlock; back *= 2) {
      sums[threadIdx.x] = own;
      __syncthreads();
      if (threadIdx.x >= back) own += sums[threadIdx.x - back];
      __syncthreads();
    }
    tables->through[sample][thread_index()] = own;
    if (threadIdx.x == kWideBlock - 1) tables->block_totals[sample][blockIdx.x] = own;
  }
}

__device__ void offer_gap(Tables& tables, std::int64_t size) {
  if (size > 0) atomicMax(&tables.shortlist.best, static_cast<Total>(size));
}

__global__ void sum_across_blocks(Tables* tables) {
  for (int sample = 0; sample < 2; ++sample) {
    Total before = 0;
    for (unsigned block = 0; block < blockIdx.x; ++block)
      before += tables->block_totals[sample][block];
    tables->through[sample][thread_index()] += before;
  }
}

// The cells below the NaNs' one, and what is to be found among them.
struct Search {
  GapScale scale;
  unsigned cells;
  bool has_pivots;

  __device__ bool holds_one_value(unsigned cell) const {
    return has_pivots && is_pivot_cell(static_cast<std::int32_t>(cell));
  }
  __device__ std::int64_t last_gap(const CellCounts& counts) const {
    return scale.size(scale.gap(counts.a_before + counts.a, counts.b_before + counts.b));
  }
};

// This and the next take 32 cells a thread.
__global__ void reach_edges(Tables* tables, Search search) {
  std::int64_t best = 0;
  for (unsigned cell = 32 * thread_index(), k = 0; k < 32 && cell < search.cells; ++k, ++cell) {
    best = std::max(best, search.last_gap(tables->counts(cell)));
  }
  offer_gap(*tables, best);
  if (thread_index() == 0) {
    const CellCounts nans = tables->counts(search.cells);
    tables->shortlist.has_nan = nans.a + nans.b > 0 ? 1 : 0;
  }
}

__global__ void open_cells(Tables* tables, Search search) {
  const auto best = static_cast<std::int64_t>(tables->shortlist.best);
  std::uint32_t members = 0;
  for (unsigned cell = 32 * thread_index(), k = 0; k < 32 && cell < search.cells; ++k, ++cell) {
    const CellCounts counts = tables->counts(cell);
    const std::int64_t before = search.scale.gap(counts.a_before, counts.b_before);
    if (counts.a + counts.b > 0 && !search.holds_one_value(cell) &&
        search.scale.bound(before, counts.a, counts.b) >= best) {
      members |= 1U << k;
    }
  }
  const auto size = static_cast<unsigned>(__popc(members));
  tables->set[thread_index()] = {members, size == 0 ? 0 : atomicAdd(&tables->shortlist.open, size)};
}

struct GapRange {
  std::int64_t reached;
  std::int64_t bound;
};

__device__ GapRange walk_parts(const unsigned* parts, unsigned size, const CellCounts& counts,
                               const GapScale& scale) {
  const std::int64_t before = scale.gap(counts.a_before, counts.b_before);
  GapRange range{0, 0};
  std::int64_t gap = before;
  Total seen = 0;
  for (unsigned i = 0; i < size; ++i) {
    const unsigned a = parts[i] & 0xFFFF;
    const unsigned b = parts[i] >> 16;
    range.bound = std::max(range.bound, scale.bound(gap, a, b));
    gap += scale.gap(a, b);
    range.reached = std::max(range.reached, scale.size(gap));
    seen += a + b;
  }
  // A counter that wrapped has lost values, and then the parts tell nothing.
  return seen == counts.a + counts.b ? range : GapRange{0, scale.bound(before, counts.a, counts.b)};
}

// Runs twice: to raise the best gap, and then to list the cells that can still reach it.
__global__ void judge_parts(Tables* tables, Search search, bool is_listing) {
  const unsigned cell = thread_index();
  if (cell >= search.cells) return;
  const CellCounts counts = tables->counts(cell);
  const SetWord word = tables->set[cell / 32];
  std::int64_t bound = -1;
  if (contains(word, cell)) {
    const unsigned each = tables->parts_of_cell();
    const GapRange range =
        walk_parts(&tables->parts[slot_of(word, cell) * each], each, counts, search.scale);
    bound = range.bound;
    if (!is_listing) offer_gap(*tables, range.reached);
  } else if (search.holds_one_value(cell) && counts.a + counts.b > 0) {
    bound = search.last_gap(counts);
  }
  if (is_listing && bound >= static_cast<std::int64_t>(tables->shortlist.best)) {
    const unsigned at = atomicAdd(&tables->shortlist.listed, 1U);
    if (at < kMostListed) tables->shortlist.cells[at] = counts;
  }
}

template <class Word>
class DevicePasses final : public CellPasses<Word> {
 public:
  DevicePasses(View a, View b, Buffer<std::byte>& scratch)
      : samples_{a, b}, gpu_(device::properties()) {
    if (scratch.size() < sizeof(Scratch) || !is_on_device(scratch.memory())) {
      scratch = Buffer<std::byte>(sizeof(Scratch), Memory::device);
    }
    scratch_ = reinterpret_cast<Scratch*>(scratch.data());
    tables_ = &scratch_->tables;
  }

  std::int32_t most_cells() const override {
    return std::min<std::size_t>(gpu_.shared_bytes / 2, kMostCells) - 2;
  }

  void pick(int sample, std::size_t picks, Key<Word>* keys) override {
    if (picks == 0) return;
    device::launch(pick_keys<Word>, {device::blocks_for(picks, kBlock), kBlock},
                   DeviceValues(samples_[sample]), picks, scratch_->keys.data());
    device::copy(keys, scratch_->keys.data(), picks * sizeof *keys);
  }

  void use(const CellMap<Word>& map) override {
    map_ = map;
    if (map.pivots == nullptr) return;
    device::copy(scratch_->pivots.data(), map.pivots, map.buckets * sizeof(Word));
    map_.pivots = scratch_->pivots.data();
  }

  void count() override {
    device::set(tables_, 0, sizeof *tables_);
    const std::size_t size = map_.cells() + 1;
    for (const int sample : {0, 1}) {
      if (samples_[sample].empty()) continue;
      device::launch(count_cells<Word>, {blocks(sample, kWideBlock, 1), kWideBlock, 2 * size + 2},
                     DeviceValues(samples_[sample]), map_, tables_->through[sample].data());
    }
    const unsigned grid = device::blocks_for(size, kWideBlock);
    device::launch(sum_within_blocks, {grid, kWideBlock, kWideBlock * sizeof(Total)}, tables_);
    device::launch(sum_across_blocks, {grid, kWideBlock}, tables_);
  }

  Counts take_counts() override {
    Counts counts;
    for (const int sample : {0, 1}) {
      auto& own = counts[sample];
      own.resize(map_.cells() + 1);
      device::copy(own.data(), tables_->through[sample].data(), own.size() * sizeof(Total));
      std::adjacent_difference(own.begin(), own.end(), own.begin());
    }
    return counts;
  }

  std::optional<std::vector<CellCounts>> shortlist(const GapScale& scale) override {
    const Search search{scale, static_cast<unsigned>(map_.cells()), map_.pivots != nullptr};
    constexpr unsigned kNarrowBlock = 64;  // So that a few thousand threads use many processors.
    const device::Geometry by_word{device::blocks_for(set_words(), kNarrowBlock), kNarrowBlock};
    device::launch(reach_edges, by_word, tables_, search);
    device::launch(open_cells, by_word, tables_, search);
    for (const int sample : {0, 1}) {
      device::launch(count_parts<Word>, set_shape(sample), DeviceValues(samples_[sample]), map_,
                     tables_, sample);
    }
    for (const bool is_listing : {false, true}) {
      device::launch(judge_parts, {device::blocks_for(search.cells, kNarrowBlock), kNarrowBlock},
                     tables_, search, is_listing);
    }
    Shortlist found;
    device::copy(&found, &tables_->shortlist, sizeof found);
    if (found.has_nan != 0 || found.listed > kMostListed) return std::nullopt;
    std::vector<CellCounts> cells(found.cells.begin(), found.cells.begin() + found.listed);
    std::sort(cells.begin(), cells.end(),
              [](const CellCounts& x, const CellCounts& y) { return x.cell < y.cell; });
    return cells;
  }

  void gather(int sample, const CellSet& cells, Key<Word>* keys, std::size_t size) override {
    Buffer<Key<Word>> more_room;
    if (size > kKeys) more_room = Buffer<Key<Word>>(size, Memory::device);
    Key<Word>* room = size > kKeys ? more_room.data() : scratch_->keys.data();
    std::vector<SetWord> set(set_words());
    for (std::size_t i = 0; i < set.size(); ++i) set[i].members = cells.bits[i];
    device::copy(tables_->set.data(), set.data(), set.size() * sizeof(SetWord));
    device::set(&scratch_->written, 0, sizeof(Total));
    device::launch(gather_keys<Word>, set_shape(sample), DeviceValues(samples_[sample]), map_,
                   tables_, room, Total{size}, &scratch_->written);
    device::copy(keys, room, size * sizeof *keys);
  }

 private:
  static constexpr std::size_t kKeys = (std::size_t{3} << 19) / sizeof(Word);

  // One allocation of under 12 MiB, since each costs as much as a pass over a gigabyte.
  struct Scratch {
    Tables tables;
    std::array<Word, kMostCells / 3> pivots;
    std::array<Key<Word>, kKeys> keys;
    Total written;
  };
  static_assert(sizeof(Scratch) <= 12 << 20);

  unsigned blocks(int sample, unsigned threads, unsigned per_multiprocessor) const {
    return std::min(device::blocks_for(samples_[sample].size(), threads * DeviceValues::kPerRound),
                    per_multiprocessor * gpu_.multiprocessors);
  }

  std::size_t set_words() const { return map_.cells() / 32 + 1; }

  device::Geometry set_shape(int sample) const {
    return {blocks(sample, kBlock, 4), kBlock, set_words() * sizeof(SetWord)};
  }

  std::array<View, 2> samples_;
  device::Properties gpu_;
  // These two point to the device, and serve for their members' addresses alone.
  Scratch* scratch_;
  Tables* tables_;
  CellMap<Word> map_;
};

}  // namespace

template <class Word>
std::unique_ptr<CellPasses<Word>> device_passes(View a, View b, Buffer<std::byte>& scratch) {
  return std::make_unique<DevicePasses<Word>>(a, b, scratch);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define RANDASSAY_INSTANTIATE(Word) \
  template std::unique_ptr<CellPasses<Word>> device_passes(View, View, Buffer<std::byte>&);
// NOLINTEND(bugprone-macro-parentheses)
RANDASSAY_FOR_EACH_WORD(RANDASSAY_INSTANTIATE)

}  // namespace randassay::stats
