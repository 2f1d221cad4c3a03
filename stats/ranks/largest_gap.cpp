#include "stats/ranks/largest_gap.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stats/ranks/cell_passes.hpp"
#include "stats/ranks/ks_null.hpp"
#include "stats/ranks/merge_walk.hpp"

namespace randassay::stats {
namespace {

// Up to this many values in all, sorting them is the faster way.
constexpr std::size_t kSortOutright = 6000;
// A table resolves this many values at each end, since one cell may hide a whole far tail.
constexpr std::uint64_t kResolvedTail = 512;

GapScale scale_for(std::int64_t n, std::int64_t m, Alternative alternative) {
  const std::int64_t divisor = std::gcd(n, m);
  if (n / divisor > INT64_MAX / m) {
    throw ArgumentError("the least common multiple of the two sizes must be below 2^63");
  }
  return {m / divisor, n / divisor, alternative};
}

// Follows both EDFs upward, and keeps their largest gap.
class GapTracker {
 public:
  GapTracker(const GapScale& scale, RankTable* table) : scale_(scale), table_(table) {}

  const GapScale& scale() const { return scale_; }
  bool has_table() const { return table_ != nullptr; }
  std::int64_t gap() const { return gap_; }
  double location() const { return location_; }

  // Passes the sorted values of both samples in one cell.
  template <class Word>
  void pass_sorted(const CellCounts& cell, const Key<Word>* a, const Key<Word>* b) {
    GapTracker own = *this;  // A local copy stays in registers.
    walk_distinct<Key<Word>>(
        {a, cell.a}, {b, cell.b}, [&own, cell](Key<Word> key, std::size_t i, std::size_t j) {
          own.arrive(cell.a_before + i, cell.b_before + j, true,
                     [key] { return static_cast<double>(word_of<Word>(key)); });
        });
    *this = own;
  }

  template <class Word>
  void pass_unsorted(const CellCounts& cell, const CellMap<Word>& map) {
    arrive(cell.a_before + cell.a, cell.b_before + cell.b, map.holds_one_value(cell.cell),
           [&] { return map.upper_edge(cell.cell); });
  }

 private:
  template <class Value>
  void arrive(std::uint64_t a, std::uint64_t b, bool is_data, Value value) {
    const std::int64_t gap = scale_.gap(a, b);
    if (is_data && scale_.size(gap) > size_) [[unlikely]] {
      size_ = scale_.size(gap);
      gap_ = gap;
      location_ = value();
    }
    if (table_ != nullptr && table_->wants(a + b)) table_->add({value(), a, b});
  }

  GapScale scale_;
  RankTable* table_;
  std::int64_t size_ = -1;
  std::int64_t gap_ = 0;
  double location_ = 0;
};

// Calls f on each cell that has values, in order.
template <class F>
void for_each_cell(const Counts& counts, F f) {
  CellCounts cell{};
  for (; cell.cell + 1 < static_cast<std::int32_t>(counts[0].size()); ++cell.cell) {
    cell.a = counts[0][cell.cell];
    cell.b = counts[1][cell.cell];
    if (cell.a + cell.b > 0) f(cell);
    cell.a_before += cell.a;
    cell.b_before += cell.b;
  }
}

// A cell that can only equal the best so far is listed, since the gap's place is wanted too.
std::vector<CellCounts> shortlist_of(const Counts& counts, const GapScale& scale) {
  std::int64_t best = 0;
  for_each_cell(counts, [&](const CellCounts& cell) {
    best = std::max(best, scale.size(scale.gap(cell.a_before + cell.a, cell.b_before + cell.b)));
  });
  std::vector<CellCounts> cells;
  for_each_cell(counts, [&](const CellCounts& cell) {
    if (scale.bound(scale.gap(cell.a_before, cell.b_before), cell.a, cell.b) >= best)
      cells.push_back(cell);
  });
  return cells;
}

template <class Word>
void insert_tails(const CellMap<Word>& map, const Counts& counts, CellSet& cells) {
  for (const bool upper : {false, true}) {
    std::uint64_t passed = 0;
    for (std::int32_t k = 0; k < map.cells() && passed < kResolvedTail; ++k) {
      const std::int32_t cell = upper ? map.cells() - 1 - k : k;
      if (!map.holds_one_value(cell)) cells.insert(cell);
      passed += counts[0][cell] + counts[1][cell];
    }
  }
}

template <class Word>
void search_cells(CellPasses<Word>& passes, View a, View b, GapTracker& tracker) {
  std::vector<Word> pivots;
  const CellMap<Word> map = count_into_cells(passes, a.size(), b.size(), pivots);
  auto shortlist = passes.shortlist(tracker.scale());
  Counts counts;
  if (!shortlist || tracker.has_table()) {
    counts = passes.take_counts();
    if (counts[0].back() > 0) refuse_nan(a, kFirstSample);
    if (counts[1].back() > 0) refuse_nan(b, kSecondSample);
    if (!shortlist) shortlist = shortlist_of(counts, tracker.scale());
  }
  CellSet to_sort(map.cells());
  for (const CellCounts& cell : *shortlist) {
    if (!map.holds_one_value(cell.cell)) to_sort.insert(cell.cell);
  }
  if (tracker.has_table()) insert_tails(map, counts, to_sort);
  const auto for_each_needed = [&](auto f) {
    if (tracker.has_table()) return for_each_cell(counts, f);
    for (const CellCounts& cell : *shortlist) f(cell);
  };

  std::array<std::size_t, 2> sizes{};
  for_each_needed([&](const CellCounts& cell) {
    if (to_sort.contains(cell.cell)) sizes = {sizes[0] + cell.a, sizes[1] + cell.b};
  });
  const auto keys_a = gather_sorted(passes, 0, to_sort, sizes[0]);
  const auto keys_b = gather_sorted(passes, 1, to_sort, sizes[1]);
  const Key<Word>* next_a = keys_a.data();
  const Key<Word>* next_b = keys_b.data();
  for_each_needed([&](const CellCounts& cell) {
    if (!to_sort.contains(cell.cell)) return tracker.pass_unsorted(cell, map);
    tracker.pass_sorted<Word>(cell, next_a, next_b);
    next_a += cell.a;
    next_b += cell.b;
  });
}

template <class Word>
void search(View a, View b, const GapSearch& how, GapTracker& tracker) {
  if (a.size() + b.size() <= kSortOutright) {
    const auto keys_a = sorted_keys<Word>(a, kFirstSample);
    const auto keys_b = sorted_keys<Word>(b, kSecondSample);
    tracker.pass_sorted<Word>({0, 0, 0, a.size(), b.size()}, keys_a.data(), keys_b.data());
  } else if (is_on_device(a.memory()) && is_on_device(b.memory())) {
    Buffer<std::byte> own_scratch;
    search_cells(*device_passes<Word>(a, b, how.scratch != nullptr ? *how.scratch : own_scratch), a,
                 b, tracker);
  } else {
    const Array host_a = on_host(a);
    const Array host_b = on_host(b);
    search_cells(*host_passes<Word>(host_a.view(), host_b.view(), how.threads), a, b, tracker);
  }
}

}  // namespace

KsResult largest_gap(View a, View b, const GapSearch& how) {
  const Alternative alternative = how.alternative;
  refuse_empty(a, kFirstSample);
  refuse_empty(b, kSecondSample);
  const auto n = static_cast<std::int64_t>(a.size());
  const auto m = static_cast<std::int64_t>(b.size());
  const GapScale scale = scale_for(n, m, alternative);
  GapTracker tracker(scale, how.table);
  visit_word(word_type(a, b), [&]<class Word>(Word /*zero*/) { search<Word>(a, b, how, tracker); });

  const std::int64_t size = scale.size(tracker.gap());
  KsResult result;
  result.statistic = static_cast<double>(size) / static_cast<double>(n * scale.step_a);
  result.log_p = log_ks_two_sample(size, n, m, alternative == Alternative::two_sided);
  result.location = tracker.location();
  result.sign = tracker.gap() < 0 || alternative == Alternative::less ? -1 : 1;
  return result;
}

}  // namespace randassay::stats

randassay::KsResult randassay::ks_test(View a, View b, Alternative alternative, unsigned threads) {
  return stats::largest_gap(a, b, {.alternative = alternative, .threads = threads});
}

randassay::KsResult randassay::ks_test(View a, View b, Buffer<std::byte>& scratch,
                                       Alternative alternative) {
  return stats::largest_gap(a, b, {.alternative = alternative, .scratch = &scratch});
}
