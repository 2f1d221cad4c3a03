#include <randassay/compare.hpp>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/shared_options.hpp"

namespace randassay::cli {
namespace {

constexpr Option kFirst{"A", "", "A generator, a file, or - for standard input"};
constexpr Option kSecond{"B", "", "Another"};
constexpr Option kExact{"--exact", "", "Demand the same values, and find the first that differs"};
constexpr Option kTypeOfB{"--type-b", "TYPE", "B's type, if it is not A's"};
constexpr Option kSeedOfB{"--seed-b", "SEED", "B's seed, if it is not A's"};
constexpr Option kOffsetOfB{"--offset-b", "COUNT", "B's offset, if it is not A's"};
constexpr Option kVariantOfB{"--variant-b", "NAME", "B's variant, if it is not A's"};
constexpr Option kColumnOfB{"--column-b", "NAME", "B's column, if it is not A's"};
constexpr Option kSkipOfB{"--skip-b", "LINES", "The lines above B's values, if not as many as A's"};
constexpr Option kMostMemory{"--max-memory", "BYTES",
                             "Sketch a source that is larger, such as 512M [1/8 of the memory]"};

int run(const Arguments& arguments) {
  const Options options = read_options(arguments);
  SourcePair pair{read_source(arguments, kFirst), read_source(arguments, kSecond),
                  read_distribution(arguments), arguments.bytes(kMostMemory)};
  if (const auto type = arguments.text(kTypeOfB)) pair.b.type = parse_type(*type);
  pair.b.seed = arguments.whole(kSeedOfB).value_or(pair.b.seed);
  pair.b.offset = arguments.whole(kOffsetOfB).value_or(pair.b.offset);
  pair.b.variant = arguments.text(kVariantOfB).value_or(pair.b.variant);
  if (const auto column = arguments.text(kColumnOfB)) pair.b.column = *column;
  if (const auto skip = arguments.whole(kSkipOfB)) pair.b.skip = skip;
  return deliver(arguments, [&] {
    return arguments.has(kExact) ? compare_exactly(pair, options) : compare(pair, options);
  });
}

const Registration registration([] {
  return Command{20,
                 "compare",
                 "Do two sources have one distribution, or the same values?",
                 "  randassay compare old.f32 new.f32 --type f32\n"
                 "  randassay compare rocrand:xorwow rocrand:philox4x32_10 --dist normal\n"
                 "  randassay compare saved.f32 rocrand:xorwow --dist normal --type f32 --exact\n",
                 with_report_options({kFirst,      kSecond,    kExact,      kDist,      kType,
                                      kCount,      kSeed,      kOffset,     kVariant,   kOrdering,
                                      kDimensions, kColumn,    kDecimal,    kSkip,      kTypeOfB,
                                      kSeedOfB,    kOffsetOfB, kVariantOfB, kColumnOfB, kSkipOfB,
                                      kAlpha,      kTolerance, kMostMemory, kDevice,    kThreads}),
                 run};
});

}  // namespace
}  // namespace randassay::cli
