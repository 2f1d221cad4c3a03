#include "sources/files/sample.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <randassay/error.hpp>

#include "sources/files/cursor.hpp"

namespace randassay::files {
namespace {

constexpr std::size_t kSampleRows = 256;
constexpr auto kNowhere = std::string_view::npos;

std::vector<std::string_view> take_cells(Cursor& cursor) {
  std::vector<std::string_view> cells;
  do cells.push_back(cursor.take_cell());
  while (cursor.next_cell());
  return cells;
}

std::vector<Row> split(std::string_view text, bool whole, char delimiter) {
  std::vector<Row> rows;
  Row row;
  for (Cursor cursor{text.data(), text.data() + text.size(), delimiter};
       cursor.p < cursor.end && rows.size() < kSampleRows; cursor.next_line()) {
    const char* const start = cursor.p;
    row.line = cursor.line;
    if (cursor.skip_empty_row()) {
      if (*start == '#' || *start == '%') row.comment = {start + 1, cursor.p};
      continue;
    }
    row.cells = take_cells(cursor);
    row.text = {start, cursor.p};
    row.cut = !whole && cursor.p >= cursor.end;
    if (row.cut) row.cells.pop_back();
    rows.push_back(std::exchange(row, {}));
  }
  return rows;
}

bool is_number(std::string_view cell) { return parse_number(cell, '.') || parse_number(cell, ','); }

bool has_comma(std::string_view cell) { return cell.find(',') != kNowhere; }

// How well a delimiter fits.
struct Tally {
  std::size_t numbers = 0;
  std::size_t numeric_rows = 0;
  std::size_t split_rows = 0;  // Numeric rows of several cells.
};

Tally tally(const std::vector<Row>& rows) {
  Tally sum;
  for (const Row& row : rows) {
    const std::size_t numbers = std::ranges::count_if(row.cells, is_number);
    sum.numbers += numbers;
    sum.numeric_rows += numbers != 0 ? 1 : 0;
    sum.split_rows += numbers != 0 && row.cells.size() > 1 ? 1 : 0;
  }
  return sum;
}

// Of the delimiters that split most numeric rows, the one that gives the most numbers.
Sample split_best(std::string_view text, bool whole) {
  std::vector<std::pair<Sample, Tally>> trials;
  std::size_t numeric_rows = 0;
  for (const char delimiter : {' ', ';', '\t', '|', ','}) {
    if (delimiter != ' ' && text.find(delimiter) == kNowhere) continue;
    Sample sample{delimiter, '.', split(text, whole, delimiter)};
    const Tally sum = tally(sample.rows);
    numeric_rows = std::max(numeric_rows, sum.numeric_rows);
    trials.emplace_back(std::move(sample), sum);
  }
  std::size_t best = 0;
  for (std::size_t i = 1; i < trials.size(); ++i) {
    const Tally& sum = trials[i].second;
    if (2 * sum.split_rows <= numeric_rows) continue;
    if (best == 0 || sum.numbers > trials[best].second.numbers) best = i;
  }
  return std::move(trials[best].first);
}

enum class Commas : std::uint8_t { delimit, are_decimal, in_doubt };

// Is 3,14 one number or two? `rows` are split at blanks.
Commas weigh_commas(const std::vector<Row>& rows) {
  const auto is_decimal = [](std::string_view cell) {
    return has_comma(cell) && parse_number(cell, ',');
  };
  const auto has_decimal = [&](const Row& row) {
    return std::ranges::any_of(row.cells, is_decimal);
  };
  const auto first = std::ranges::find_if(rows, has_decimal);
  if (2 * std::count_if(first, rows.end(), has_decimal) <= rows.end() - first) {
    return Commas::delimit;
  }
  for (auto row = first; row != rows.end(); ++row) {
    if (std::ranges::count_if(row->cells, is_decimal) > 1) return Commas::are_decimal;
  }
  const bool headed = first != rows.begin();
  if (headed && std::ranges::count(first[-1].text, ',') == 1) return Commas::in_doubt;
  // No column of integers has 05, -0 or an exponent.
  for (auto row = first; row != rows.end(); ++row) {
    for (const std::string_view cell : row->cells) {
      if (!is_decimal(cell)) continue;
      const std::string_view fraction = cell.substr(cell.find(',') + 1);
      if ((fraction.size() > 1 && fraction[0] == '0') || cell.starts_with("-0,") ||
          fraction.find_first_of("eE") != kNowhere) {
        return Commas::are_decimal;
      }
    }
  }
  const bool one_name = headed && first[-1].cells.size() == 1 && !has_comma(first[-1].text);
  return one_name ? Commas::are_decimal : Commas::in_doubt;
}

// Whether a number with a comma could be 1,234 with a separator of thousands.
bool may_be_thousands(std::string_view cell) {
  const std::size_t first = cell.find_first_of("0123456789");
  const std::size_t comma = cell.find(',');
  return first < comma && comma - first <= 3 && cell[first] != '0' &&
         cell.find_last_of("0123456789") == comma + 3 && cell.find_first_of("eEdD") == kNowhere;
}

char find_mark(const std::vector<Row>& rows) {
  std::size_t points = 0;
  std::size_t commas = 0;
  bool proven = false;
  std::string example;
  for (const Row& row : rows) {
    for (const std::string_view cell : row.cells) {
      if (cell.find('.') != kNowhere && parse_number(cell, '.')) ++points;
      if (!has_comma(cell) || !parse_number(cell, ',')) continue;
      if (commas++ == 0) example = fmt::format("line {}: {}", row.line, cell.substr(0, 20));
      proven = proven || !may_be_thousands(cell);
    }
  }
  if (commas <= points) return '.';
  if (proven) return ',';
  throw InputError(example +
                   " may have a decimal comma or a separator of thousands; pass --decimal " +
                   "comma, or save the numbers without separators");
}

}  // namespace

Sample take_sample(std::string_view text, bool whole, std::optional<char> mark) {
  Sample sample = split_best(text, whole);
  if (sample.delimiter == ',' && mark != '.') {
    std::vector<Row> rows = split(text, whole, ' ');
    const Commas commas = weigh_commas(rows);
    if (commas == Commas::are_decimal || (commas == Commas::in_doubt && mark == ',')) {
      sample = {' ', ',', std::move(rows)};
    } else {
      sample.commas_in_doubt = commas == Commas::in_doubt;
    }
  }
  sample.mark = mark ? *mark : find_mark(sample.rows);
  return sample;
}

std::vector<std::string_view> split_line(std::string_view text, char delimiter) {
  Cursor cursor{text.data(), text.data() + text.size(), delimiter};
  cursor.skip_blanks();
  return take_cells(cursor);
}

}  // namespace randassay::files
