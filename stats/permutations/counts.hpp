// What an audit remembers of rows that should be random permutations of 0 ... length - 1.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <randassay/report.hpp>
#include <randassay/view.hpp>

namespace randassay::stats {

struct PermutationCounts {
  // Places and values are counted one by one up to this length, and beyond it in as many bands.
  static constexpr int kMostBands = 256;
  // Up to this length, every permutation has its own count.
  static constexpr int kLongestPattern = 8;

  // Values count from `first_value`.
  explicit PermutationCounts(int row_length, std::int64_t first_value = 0);

  // Adds the whole rows among host values that start with the run's row `first_row`, an even one.
  void add(std::uint64_t first_row, View values);
  void merge(const PermutationCounts& other);
  std::string save() const;
  // The saved rows come after `rows_before` others.
  void merge_saved(std::string_view bytes, std::uint64_t rows_before);

  int band(int place) const { return length <= kMostBands ? place : place * kMostBands / length; }

  int length;
  std::int64_t lowest;
  int bands;
  std::uint64_t rows = 0;  // Those that are permutations. All else is counted in these alone.
  std::uint64_t broken_rows = 0;
  std::uint64_t first_broken = UINT64_MAX;
  std::uint64_t even = 0;
  std::uint64_t cycles = 0;
  std::uint64_t fixed_points = 0;
  std::uint64_t ascents = 0;
  std::uint64_t successions = 0;         // Places where v is followed by v + 1.
  std::uint64_t row_pairs = 0;           // Rows 2i and 2i + 1,
  std::uint64_t agreements = 0;          // and the places where they have the same value.
  std::vector<std::uint64_t> positions;  // By place's band, then by value's.
  std::vector<std::uint64_t> followers;  // By value, then by the next. Empty for long rows.
  std::vector<std::uint64_t> patterns;   // By rank in dictionary order. Empty for long rows.
};

std::vector<Check> check_permutations(const PermutationCounts& counts);

}  // namespace randassay::stats
