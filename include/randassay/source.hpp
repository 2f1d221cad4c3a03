// Names where values come from, as the command line does.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <randassay/type.hpp>

namespace randassay {

inline constexpr std::uint64_t kDefaultSeed = 1;
inline constexpr std::uint64_t kDefaultDraws = std::uint64_t{1} << 24;
inline constexpr unsigned kMostDimensions = 20000;

struct SourceSpec {
  explicit SourceSpec(std::string source_name) : name(std::move(source_name)) {}

  // A generator such as "rocrand:xorwow", a file's path, "-" or "stdin32".
  std::string name;
  // Unset: a generator gives f32 for a distribution, and else its own words.
  std::optional<Type> type;
  // Unset: a whole file or pipe, or kDefaultDraws of a generator.
  std::optional<std::uint64_t> n;

  // For tables only: a column's name, its number from 1, or "all". Empty: the only numeric one.
  std::string column;
  // For text only: '.' or ','. Unset: the one that the text uses.
  std::optional<char> decimal;
  // For text only: the number of lines above the first value. Unset: as the text shows.
  std::optional<std::uint64_t> skip;

  // For generators only, as their library means them.
  std::uint64_t seed = kDefaultSeed;
  std::uint64_t subsequence = 0;
  std::uint64_t offset = 0;
  // Another of the library's calls for the distribution, such as "normal4".
  std::string variant;
  // The layout of a library's output, such as "legacy". Empty: the library's default.
  std::string ordering;
  // For quasi-random generators: n / dimensions points, given one coordinate after another.
  unsigned dimensions = 1;
  // The lengths of the values' axes, of which one may be -1. Empty: a file's own, or one axis.
  std::vector<std::int64_t> shape;
};

}  // namespace randassay
