// The bucket passes on the GPU, and the small kernels that choose buckets between them.
#include <algorithm>
#include <cstddef>
#include <numeric>

#include "stats/ranks/device_kernels.hpp"

namespace randassay::stats {
namespace {

using namespace gap_kernels;

// The running sums of Tables::through, first within each block of buckets and then across them.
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

__device__ void raise_best_gap(Tables& tables, std::int64_t size) {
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

// The buckets below the NaNs' one, and what is to be found among them.
struct Search {
  GapScale scale;
  unsigned buckets;
  bool has_pivots;

  __device__ bool holds_one_value(unsigned bucket) const {
    return has_pivots && is_pivot_bucket(static_cast<std::int32_t>(bucket));
  }
  __device__ std::int64_t last_gap(const BucketCounts& counts) const {
    return scale.size(scale.gap(counts.a_before + counts.a, counts.b_before + counts.b));
  }
};

// This and the next take 32 buckets a thread.
__global__ void reach_edges(Tables* tables, Search search) {
  std::int64_t best = 0;
  for (unsigned bucket = 32 * thread_index(), k = 0; k < 32 && bucket < search.buckets;
       ++k, ++bucket) {
    best = std::max(best, search.last_gap(tables->counts(bucket)));
  }
  raise_best_gap(*tables, best);
  if (thread_index() == 0) {
    const BucketCounts nans = tables->counts(search.buckets);
    tables->shortlist.has_nan = nans.a + nans.b > 0 ? 1 : 0;
  }
}

__global__ void open_buckets(Tables* tables, Search search) {
  const auto best = static_cast<std::int64_t>(tables->shortlist.best);
  std::uint32_t members = 0;
  for (unsigned bucket = 32 * thread_index(), k = 0; k < 32 && bucket < search.buckets;
       ++k, ++bucket) {
    const BucketCounts counts = tables->counts(bucket);
    const std::int64_t before = search.scale.gap(counts.a_before, counts.b_before);
    if (counts.a + counts.b > 0 && !search.holds_one_value(bucket) &&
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

__device__ GapRange walk_parts(const unsigned* parts, unsigned size, const BucketCounts& counts,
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

// Runs twice: to raise the best gap, and then to list the buckets that can still reach it.
__global__ void judge_parts(Tables* tables, Search search, bool is_listing) {
  const unsigned bucket = thread_index();
  if (bucket >= search.buckets) return;
  const BucketCounts counts = tables->counts(bucket);
  const SetChunk chunk = tables->set[bucket / 32];
  std::int64_t bound = -1;
  if (contains(chunk, bucket)) {
    const unsigned each = tables->parts_of_bucket();
    const GapRange range =
        walk_parts(&tables->parts[slot_of(chunk, bucket) * each], each, counts, search.scale);
    bound = range.bound;
    if (!is_listing) raise_best_gap(*tables, range.reached);
  } else if (search.holds_one_value(bucket) && counts.a + counts.b > 0) {
    bound = search.last_gap(counts);
  }
  if (is_listing && bound >= static_cast<std::int64_t>(tables->shortlist.best)) {
    const unsigned at = atomicAdd(&tables->shortlist.listed, 1U);
    if (at < kMostListed) tables->shortlist.buckets[at] = counts;
  }
}

template <class Number>
class DevicePasses final : public BucketPasses<Number> {
 public:
  DevicePasses(View a, View b, Buffer<std::byte>& scratch)
      : samples_{a, b}, gpu_(device::properties()) {
    if (scratch.size() < sizeof(Scratch) || !is_on_device(scratch.memory())) {
      scratch = Buffer<std::byte>(sizeof(Scratch), Memory::device);
    }
    scratch_ = reinterpret_cast<Scratch*>(scratch.data());
    tables_ = &scratch_->tables;
  }

  std::int32_t most_buckets() const override {
    return std::min<std::size_t>(gpu_.shared_bytes / 2, kMostBuckets) - 2;
  }

  void pick(int sample, std::size_t picks, Key<Number>* keys) override {
    if (picks == 0) return;
    device::launch(pick_keys<Number>, {device::blocks_for(picks, kBlock), kBlock},
                   DeviceValues(samples_[sample]), picks, scratch_->keys.data());
    device::copy(keys, scratch_->keys.data(), picks * sizeof *keys);
  }

  void use(const BucketMap<Number>& map) override {
    map_ = map;
    if (map.pivots == nullptr) return;
    device::copy(scratch_->pivots.data(), map.pivots, map.intervals * sizeof(Number));
    map_.pivots = scratch_->pivots.data();
  }

  void count() override {
    device::set(tables_, 0, sizeof *tables_);
    const std::size_t size = map_.buckets() + 1;
    for (const int sample : {0, 1}) {
      if (samples_[sample].empty()) continue;
      device::launch(count_buckets<Number>,
                     {blocks(sample, kWideBlock, 1), kWideBlock, 2 * size + 2},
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
      own.resize(map_.buckets() + 1);
      device::copy(own.data(), tables_->through[sample].data(), own.size() * sizeof(Total));
      std::adjacent_difference(own.begin(), own.end(), own.begin());
    }
    return counts;
  }

  std::optional<std::vector<BucketCounts>> shortlist(const GapScale& scale) override {
    const Search search{scale, static_cast<unsigned>(map_.buckets()), map_.pivots != nullptr};
    constexpr unsigned kNarrowBlock = 64;  // So that a few thousand threads use many processors.
    const device::Geometry by_set_chunk{device::blocks_for(set_chunks(), kNarrowBlock),
                                        kNarrowBlock};
    device::launch(reach_edges, by_set_chunk, tables_, search);
    device::launch(open_buckets, by_set_chunk, tables_, search);
    for (const int sample : {0, 1}) {
      device::launch(count_parts<Number>, set_shape(sample), DeviceValues(samples_[sample]), map_,
                     tables_, sample);
    }
    for (const bool is_listing : {false, true}) {
      device::launch(judge_parts, {device::blocks_for(search.buckets, kNarrowBlock), kNarrowBlock},
                     tables_, search, is_listing);
    }
    Shortlist found;
    device::copy(&found, &tables_->shortlist, sizeof found);
    if (found.has_nan != 0 || found.listed > kMostListed) return std::nullopt;
    std::vector<BucketCounts> buckets(found.buckets.begin(), found.buckets.begin() + found.listed);
    std::sort(buckets.begin(), buckets.end(),
              [](const BucketCounts& x, const BucketCounts& y) { return x.bucket < y.bucket; });
    return buckets;
  }

  void gather(int sample, const BucketSet& buckets, Key<Number>* keys, std::size_t size) override {
    Buffer<Key<Number>> more_room;
    if (size > kKeys) more_room = Buffer<Key<Number>>(size, Memory::device);
    Key<Number>* room = size > kKeys ? more_room.data() : scratch_->keys.data();
    std::vector<SetChunk> set(set_chunks());
    for (std::size_t i = 0; i < set.size(); ++i) set[i].members = buckets.bits[i];
    device::copy(tables_->set.data(), set.data(), set.size() * sizeof(SetChunk));
    device::set(&scratch_->written, 0, sizeof(Total));
    device::launch(gather_keys<Number>, set_shape(sample), DeviceValues(samples_[sample]), map_,
                   tables_, room, Total{size}, &scratch_->written);
    device::copy(keys, room, size * sizeof *keys);
  }

 private:
  static constexpr std::size_t kKeys = (std::size_t{3} << 19) / sizeof(Number);

  // One allocation of under 12 MiB, since each costs as much as a pass over a gigabyte.
  struct Scratch {
    Tables tables;
    std::array<Number, kMostBuckets / 3> pivots;
    std::array<Key<Number>, kKeys> keys;
    Total written;
  };
  static_assert(sizeof(Scratch) <= 12 << 20);

  unsigned blocks(int sample, unsigned threads, unsigned per_multiprocessor) const {
    return std::min(device::blocks_for(samples_[sample].size(), threads * DeviceValues::kPerRound),
                    per_multiprocessor * gpu_.multiprocessors);
  }

  std::size_t set_chunks() const { return map_.buckets() / 32 + 1; }

  device::Geometry set_shape(int sample) const {
    return {blocks(sample, kBlock, 4), kBlock, set_chunks() * sizeof(SetChunk)};
  }

  std::array<View, 2> samples_;
  device::Properties gpu_;
  // These two point to the device, and serve for their members' addresses alone.
  Scratch* scratch_;
  Tables* tables_;
  BucketMap<Number> map_;
};

}  // namespace

template <class Number>
std::unique_ptr<BucketPasses<Number>> device_passes(View a, View b, Buffer<std::byte>& scratch) {
  return std::make_unique<DevicePasses<Number>>(a, b, scratch);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define RANDASSAY_INSTANTIATE(Number) \
  template std::unique_ptr<BucketPasses<Number>> device_passes(View, View, Buffer<std::byte>&);
// NOLINTEND(bugprone-macro-parentheses)
RANDASSAY_FOR_EACH_PROMOTED(RANDASSAY_INSTANTIATE)

}  // namespace randassay::stats
