#include <fmt/format.h>

#include <limits>
#include <sstream>

#include <randassay/exhaust.hpp>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/shared_options.hpp"

namespace randassay::cli {
namespace {

constexpr Option kTransform{"TRANSFORM", "", "A transform, such as rocrand:uniform; see `list`"};
constexpr Option kAgainst{"--against", "WORD,...",
                          "For two words: the values at which each in turn is held"};

std::vector<std::uint32_t> read_words(const std::string& list) {
  std::vector<std::uint32_t> words;
  std::istringstream items(list + ",");
  for (std::string item; std::getline(items, item, ',');) {
    const Arguments one{{{std::string(kAgainst.name), item}}, {}};
    const std::uint64_t word = *one.whole(kAgainst);
    if (word > std::numeric_limits<std::uint32_t>::max()) {
      throw ArgumentError(fmt::format("--against has {}; a word must be below 2^32", item));
    }
    words.push_back(static_cast<std::uint32_t>(word));
  }
  return words;
}

int run(const Arguments& arguments) {
  Transform transform = find_transform(*arguments.text(kTransform));
  if (const auto list = arguments.text(kAgainst)) {
    if (transform.words != 2) {
      throw ArgumentError("--against is for transforms of two words, and " + transform.name +
                          " takes one");
    }
    transform.slices = against(read_words(*list));
  }
  const Options options = read_options(arguments);
  return deliver(arguments, [&] { return exhaust(transform, options); });
}

const Registration registration([] {
  return Command{
      50,
      "exhaust",
      "What does a word-to-value transform give over all its inputs?",
      "  randassay exhaust rocrand:uniform\n"
      "  randassay exhaust rocrand:normal --against 0x40000000\n",
      with_report_options({kTransform, kAgainst, kBounds, kTolerance, kStrict, kDevice, kThreads}),
      run};
});

}  // namespace
}  // namespace randassay::cli
