#include "stats/bits/saved.hpp"

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "support/archive.hpp"

namespace randassay::stats::bits {
namespace {

// In a record's Place, this in place of a sample says that the test's counts follow.
constexpr std::uint64_t kCounts = UINT64_MAX;

void save_counts(const Battery& battery, std::size_t index, const BatteryCounts& tally,
                 Saver& saver) {
  const Test& test = battery.tests[index];
  saver(tally.bytes[index],
        std::span(tally.counters)
            .subspan(test.first_counter, tally.bytes[index] == 0 ? 0 : test.counters()));
}

void add_counts(const Battery& battery, std::size_t index, Loader& loader, BatteryCounts& tally) {
  const Test& test = battery.tests[index];
  std::uint64_t bytes = 0;
  std::vector<std::uint64_t> counters;
  loader(bytes, counters);
  Loader::expect(counters.size() == (bytes == 0 ? 0 : test.counters()));
  std::uint64_t* sums = &tally.counters[test.first_counter];
  std::transform(counters.begin(), counters.end(), sums, sums, std::plus{});
  tally.bytes[index] += bytes;
}

}  // namespace

std::string save(const Battery& battery, const BatteryCounts& tally, const Pools& pools) {
  Saver saver;
  for (std::size_t i = 0; i < battery.first_tests; ++i) save_counts(battery, i, tally, saver);
  pools.for_each_part(
      [&](const Pools::Place& place, std::span<const std::uint8_t> part) { saver(place, part); });
  for (std::size_t i = battery.first_tests; i < battery.tests.size(); ++i) {
    if (tally.bytes[i] == 0) continue;
    saver(Pools::Place{i, kCounts, 0});
    save_counts(battery, i, tally, saver);
  }
  return saver.take();
}

void merge_saved(const Battery& battery, std::string_view saved, BatteryCounts& tally,
                 Counter& counter) {
  Loader loader(saved);
  for (std::size_t i = 0; i < battery.first_tests; ++i) add_counts(battery, i, loader, tally);
  while (!loader.ended()) {
    Pools::Place place{};
    loader(place);
    Loader::expect(place.test < battery.tests.size());
    if (place.sample == kCounts) {
      add_counts(battery, place.test, loader, tally);
      continue;
    }
    std::string_view part;
    loader(part);
    const Test& test = battery.tests[place.test];
    const std::size_t size = test.view_bytes(test.schedule.span);
    Loader::expect(place.offset <= size && part.size() <= size - place.offset);
    counter.pool(place, {reinterpret_cast<const std::uint8_t*>(part.data()), part.size()});
  }
}

}  // namespace randassay::stats::bits
