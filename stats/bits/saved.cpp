#include "stats/bits/saved.hpp"

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "support/archive.hpp"

namespace randassay::stats::bits {
namespace {

void add_counts(const Battery& battery, Loader& loader, BatteryCounts& tally) {
  std::vector<std::uint64_t> counters;
  for (std::size_t i = 0; i < battery.tests.size(); ++i) {
    const Test& test = battery.tests[i];
    std::uint64_t bytes = 0;
    loader(bytes, counters);
    Loader::expect(counters.size() == (bytes == 0 ? 0 : test.counters()));
    std::uint64_t* sums = &tally.counters[test.first_counter];
    std::transform(counters.begin(), counters.end(), sums, sums, std::plus{});
    tally.bytes[i] += bytes;
  }
}

}  // namespace

std::string save(const Battery& battery, const BatteryCounts& tally, const Pools& pools) {
  Saver saver;
  for (std::size_t i = 0; i < battery.tests.size(); ++i) {
    const Test& test = battery.tests[i];
    saver(tally.bytes[i],
          std::span(tally.counters)
              .subspan(test.first_counter, tally.bytes[i] == 0 ? 0 : test.counters()));
  }
  pools.for_each_part(
      [&](const Pools::Place& place, std::span<const std::uint8_t> part) { saver(place, part); });
  return saver.take();
}

void merge_saved(const Battery& battery, std::string_view saved, BatteryCounts& tally,
                 Counter& counter) {
  Loader loader(saved);
  add_counts(battery, loader, tally);
  while (!loader.ended()) {
    Pools::Place place{};
    std::string_view part;
    loader(place, part);
    Loader::expect(place.test < battery.tests.size());
    const Test& test = battery.tests[place.test];
    const std::size_t size = test.view_bytes(test.schedule.span);
    Loader::expect(place.offset <= size && part.size() <= size - place.offset);
    counter.pool(place, {reinterpret_cast<const std::uint8_t*>(part.data()), part.size()});
  }
}

}  // namespace randassay::stats::bits
