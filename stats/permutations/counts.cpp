#include "stats/permutations/counts.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <span>

#include "support/archive.hpp"

namespace randassay::stats {
namespace {

using Counts = PermutationCounts;
constexpr std::array kSums = {&Counts::rows,        &Counts::broken_rows,  &Counts::even,
                              &Counts::cycles,      &Counts::fixed_points, &Counts::ascents,
                              &Counts::successions, &Counts::row_pairs,    &Counts::agreements};
constexpr std::array kTables = {&Counts::positions, &Counts::followers, &Counts::patterns};

template <class Archive, class Self>
void list_members(Archive& archive, Self& counts) {
  for (const auto sum : kSums) archive(counts.*sum);
  for (const auto table : kTables) archive(counts.*table);
  archive(counts.first_broken);
}

// Each value as a place, or as `length` if it is none.
std::vector<int> as_places(const View& values, int length, std::int64_t lowest) {
  std::vector<int> places(values.size());
  visit(values.type(), [&]<class T>(T) {
    std::transform(values.as<T>(), values.as<T>() + values.size(), places.begin(), [&](T value) {
      // Narrow integers need no test for a fraction, which would take a tenth of the audit's time.
      using Wide = std::conditional_t<std::is_integral_v<T> && sizeof(T) < 8, std::int64_t, double>;
      const Wide x = static_cast<Wide>(value) - static_cast<Wide>(lowest);
      return x >= 0 && x < length && static_cast<int>(x) == x ? static_cast<int>(x) : length;
    });
  });
  return places;
}

// Leaves every place marked if the row is a permutation.
bool mark_all(std::span<const int> row, std::vector<std::uint8_t>& marks) {
  std::ranges::fill(marks, 0);
  for (const int value : row) marks[value] = 1;
  return std::ranges::find(marks, 0) == marks.end() - 1;
}

// Clears the marks on its way.
int count_cycles(std::span<const int> row, std::vector<std::uint8_t>& marks) {
  int cycles = 0;
  for (std::size_t start = 0; start < row.size(); ++start) {
    cycles += marks[start];
    for (std::size_t at = start; marks[at] != 0; at = row[at]) marks[at] = 0;
  }
  return cycles;
}

std::size_t dictionary_rank(std::span<const int> row) {
  std::size_t rank = 0;
  unsigned unused = (1U << row.size()) - 1;
  for (std::size_t i = 0; i < row.size(); ++i) {
    rank = rank * (row.size() - i) + std::popcount(unused & ((1U << row[i]) - 1));
    unused &= ~(1U << row[i]);
  }
  return rank;
}

void add_row(PermutationCounts& counts, std::span<const int> row, int cycles) {
  const int length = counts.length;
  ++counts.rows;
  counts.cycles += cycles;
  counts.even += (length - cycles) % 2 == 0 ? 1 : 0;
  int fixed_points = row[0] == 0 ? 1 : 0;
  int ascents = 0;
  int successions = 0;
  for (int i = 1; i < length; ++i) {
    fixed_points += row[i] == i ? 1 : 0;
    ascents += row[i] > row[i - 1] ? 1 : 0;
    successions += row[i] == row[i - 1] + 1 ? 1 : 0;
  }
  counts.fixed_points += fixed_points;
  counts.ascents += ascents;
  counts.successions += successions;
  for (int i = 0; i < length; ++i)
    ++counts.positions[counts.band(i) * counts.bands + counts.band(row[i])];
  for (int i = 1; i < length && !counts.followers.empty(); ++i)
    ++counts.followers[row[i - 1] * length + row[i]];
  if (!counts.patterns.empty()) ++counts.patterns[dictionary_rank(row)];
}

}  // namespace

PermutationCounts::PermutationCounts(int row_length, std::int64_t first_value)
    : length(row_length),
      lowest(first_value),
      bands(std::min(length, kMostBands)),
      positions(bands * bands),
      followers(length <= kMostBands ? length * length : 0),
      patterns(length <= kLongestPattern ? std::lround(std::tgamma(length + 1)) : 0) {}

void PermutationCounts::add(std::uint64_t first_row, View values) {
  const std::vector<int> places = as_places(values, length, lowest);
  std::vector<std::uint8_t> marks(length + 1);
  std::span<const int> before;
  for (std::size_t r = 0; r < places.size() / length; ++r) {
    const auto row = std::span(places).subspan(r * length, length);
    if (!mark_all(row, marks)) {
      ++broken_rows;
      first_broken = std::min(first_broken, first_row + r);
      before = {};
      continue;
    }
    add_row(*this, row, count_cycles(row, marks));
    if (r % 2 == 1 && !before.empty()) {
      ++row_pairs;
      for (int i = 0; i < length; ++i) agreements += row[i] == before[i] ? 1 : 0;
    }
    before = row;
  }
}

void PermutationCounts::merge(const PermutationCounts& other) {
  for (const auto sum : kSums) this->*sum += other.*sum;
  for (const auto table : kTables) {
    std::ranges::transform(this->*table, other.*table, (this->*table).begin(), std::plus<>());
  }
  first_broken = std::min(first_broken, other.first_broken);
}

std::string PermutationCounts::save() const {
  Saver saver;
  list_members(saver, *this);
  return saver.take();
}

void PermutationCounts::merge_saved(std::string_view bytes, std::uint64_t rows_before) {
  Loader loader(bytes);
  PermutationCounts other(length);
  list_members(loader, other);
  for (const auto table : kTables) Loader::expect((other.*table).size() == (this->*table).size());
  if (other.broken_rows != 0) other.first_broken += rows_before;
  merge(other);
}

}  // namespace randassay::stats
