// Runs of words that occur twice.
#include <fmt/core.h>
#include <hwy/base.h>
#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "stats/numerics/tails.hpp"
#include "stats/streams/streams.hpp"
#include "support/threads.hpp"

namespace randassay::stats::streams {
namespace {

// Places number the words of both runs of streams in order.
struct Places {
  const Draws& draws;
  const Draws& next_run;

  std::size_t streams() const { return draws.streams + next_run.streams; }

  const std::uint8_t* of(std::size_t stream) const {
    return stream < draws.streams ? draws.of(stream) : next_run.of(stream - draws.streams);
  }

  std::uint64_t window(std::size_t stream, std::size_t draw) const {
    return stream < draws.streams ? draws.window(stream, draw)
                                  : next_run.window(stream - draws.streams, draw);
  }

  bool same_word(std::size_t a, std::size_t b) const {
    const std::size_t length = draws.length;
    return (window(a / length, a % length) ^ window(b / length, b % length))
               << (64 - draws.word_bits()) ==
           0;
  }

  std::string describe(std::size_t place) const {
    const std::size_t stream = place / draws.length;
    const bool next = stream >= draws.streams;
    return fmt::format("stream {}{} from draw {}", next ? stream - draws.streams : stream,
                       next ? " of the next seed" : "", place % draws.length);
  }
};

struct Match {
  std::size_t first = 0;
  std::size_t second = 0;
  std::size_t words = 0;
};

Match extend(const Places& places, std::size_t a, std::size_t b) {
  const std::size_t length = places.draws.length;
  while (a % length != 0 && b % length != 0 && places.same_word(a - 1, b - 1)) --a, --b;
  const std::size_t room = length - std::max(a % length, b % length);
  std::size_t words = 0;
  while (words < room && places.same_word(a + words, b + words)) ++words;
  return {a, b, words};
}

// Windows are kept by a hash of their bits, so a shared one is kept in both places or in neither.
bool is_kept(std::uint64_t window) { return window * 0x9E3779B97F4A7C15 >> 61 == 0; }

// Each window's bits above its place, in order.
using Windows = std::vector<hwy::uint128_t>;

// The windows that are kept among those from `least` to `most`.
Windows sorted_windows(const Places& places, std::uint64_t least, std::uint64_t most,
                       std::size_t expected) {
  const std::size_t length = places.draws.length;
  const std::size_t width = places.draws.word_bytes;
  const std::size_t windows_each = length - 8 / width + 1;
  Windows windows;
  windows.reserve(expected);
  device::prefer_huge_pages(windows.data(), expected * sizeof(hwy::uint128_t));
  constexpr std::size_t kAtOnce = 1024;
  hwy::uint128_t found[kAtOnce];
  for (std::size_t stream = 0; stream < places.streams(); ++stream) {
    const std::uint8_t* words = places.of(stream);
    for (std::size_t first = 0; first < windows_each; first += kAtOnce) {
      // Each is written and then perhaps overwritten, since no branch could predict it.
      std::size_t count = 0;
      for (std::size_t draw = first; draw < std::min(windows_each, first + kAtOnce); ++draw) {
        std::uint64_t window = 0;
        std::memcpy(&window, words + draw * width, sizeof window);
        found[count] = {.lo = stream * length + draw, .hi = window};
        count += static_cast<unsigned>(is_kept(window)) &
                 static_cast<unsigned>(window - least <= most - least);
      }
      windows.insert(windows.end(), found, found + count);
    }
  }
  hwy::Sorter()(windows.data(), windows.size(), hwy::SortAscending());
  return windows;
}

}  // namespace

Check check_shared_blocks(const Draws& draws, const Draws& next_run, unsigned workers) {
  const Places places{draws, next_run};
  // Each worker takes one range of the windows' values, and reads all words to find them.
  constexpr unsigned kMostRanges = 8;
  std::vector<Windows> ranges(std::bit_floor(std::min(workers, kMostRanges)));
  run_workers(ranges.size(), [&](unsigned i) {
    const std::uint64_t span = UINT64_MAX / ranges.size();
    const std::uint64_t least = i * (span + 1);
    ranges[i] = sorted_windows(places, least, least + span,
                               places.streams() * draws.length / ranges.size() / 7);
  });

  // A longer match would be no more convincing, and finding it could take quadratic time.
  constexpr std::size_t kEnoughBits = 1024;
  Match longest;
  for (const Windows& windows : ranges) {
    for (std::size_t i = 1; i < windows.size() && longest.words * draws.word_bits() < kEnoughBits;
         ++i) {
      if (windows[i].hi != windows[i - 1].hi) continue;
      const Match match = extend(places, windows[i - 1].lo, windows[i].lo);
      if (match.words > longest.words) longest = match;
    }
  }
  if (longest.words == 0) return {"shared blocks", 0, 0, "no run of words was found twice"};
  const double count = places.streams() * draws.length;
  return {"shared blocks", static_cast<double>(longest.words),
          log_smallest_of(-std::log(2) * longest.words * draws.word_bits(), count * count / 2),
          fmt::format("{} and {} share {} words", places.describe(longest.first),
                      places.describe(longest.second), longest.words)};
}

}  // namespace randassay::stats::streams
