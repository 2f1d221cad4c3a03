#include "sources/files/sample.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <randassay/error.hpp>

namespace randassay::files {
namespace {

using std::ranges::any_of, std::ranges::count_if;

constexpr std::size_t kSampleRows = 256;
constexpr auto kNowhere = std::string_view::npos;

std::vector<Row> split(Cursor cursor, bool whole, char delimiter) {
  std::vector<Row> rows;
  Row row;
  cursor.delimiter = delimiter;
  for (std::size_t seen = 0; cursor.p < cursor.end && seen++ < kSampleRows; cursor.next_line()) {
    const char* const start = cursor.p;
    row.line = cursor.line;
    if (cursor.skip_empty_line()) {
      if (*start == '#' || *start == '%') row.comment = {start + 1, cursor.p};
      if (*start != '\t') --seen;  // Tabs may be a row, and each delimiter is to see the same.
      continue;
    }
    row.cells = cursor.take_cells();
    row.text = {start, cursor.p};
    row.cut = !whole && cursor.p >= cursor.end;
    if (row.cut) row.cells.pop_back();
    rows.push_back(std::exchange(row, {}));
  }
  return rows;
}

bool is_number(std::string_view cell) { return parse_number(cell, '.') || parse_number(cell, ','); }

bool has_comma(std::string_view cell) { return cell.find(',') != kNowhere; }

// Of the delimiters that split most numeric rows, the one that gives the most numbers. Else blanks.
Sample split_best(const Cursor& text, bool whole) {
  struct Trial {
    Sample sample;
    std::size_t numbers = 0;
    std::size_t split_rows = 0;  // Numeric rows of several cells.
  };
  std::vector<Trial> trials;
  std::size_t most_numeric_rows = 0;
  for (const char delimiter : {' ', ';', '\t', '|', ','}) {
    if (delimiter != ' ' && !std::memchr(text.p, delimiter, text.end - text.p)) continue;
    Trial& trial = trials.emplace_back(Trial{{delimiter, '.', split(text, whole, delimiter)}});
    std::size_t numeric_rows = 0;
    for (const Row& row : trial.sample.rows) {
      // In a;1.234,5 the comma is part of a number, though of none that can be read.
      if (delimiter == ',' && row[0].find_first_of(";\t|") != kNowhere && is_digit(row[0].back()))
        continue;
      const std::size_t numbers = count_if(row.cells, is_number);
      trial.numbers += numbers;
      trial.split_rows += numbers != 0 && row.cells.size() > 1 ? 1 : 0;
      if (numbers != 0) most_numeric_rows = std::max(most_numeric_rows, ++numeric_rows);
    }
  }
  const auto score = [&](const Trial& trial) {
    const bool splits = trial.sample.delimiter != ' ' && 2 * trial.split_rows > most_numeric_rows;
    return splits ? trial.numbers : 0;
  };
  return std::move(std::ranges::max_element(trials, {}, score)->sample);
}

// Whether the later rows have only hexadecimal words, of one length within a row, and a quarter of
// them are no decimal numbers.
bool is_hexadecimal(const std::vector<Row>& rows) {
  std::ptrdiff_t lead = 0;
  for (std::size_t i = rows.size() / 2; i < rows.size(); ++i) {
    for (const std::string_view cell : rows[i].cells) {
      if (!parse_number(cell, kHexadecimal) || cell.size() != rows[i][0].size()) return false;
      lead += cell.size() > 1 && !parse_number(cell, '.') ? 3 : -1;
    }
  }
  return lead > 0 && rows.size() + rows[0].cells.size() > 8;
}

enum class Commas : std::uint8_t { delimit, are_decimal, in_doubt };

// Is 3,14 one number or two? `rows` are split at blanks.
Commas weigh_commas(const std::vector<Row>& rows) {
  const auto is_decimal = [](std::string_view cell) {
    return has_comma(cell) && parse_number(cell, ',');
  };
  const auto decimals = [&](const Row& row) { return count_if(row.cells, is_decimal); };
  const auto first = std::ranges::find_if(rows, decimals);
  if (2 * count_if(first, rows.end(), decimals) <= rows.end() - first) return Commas::delimit;
  if (any_of(rows, [&](const Row& row) { return decimals(row) > 1; })) return Commas::are_decimal;
  const bool headed = first != rows.begin();
  if (headed && std::ranges::count(first[-1].text, ',') == 1) return Commas::in_doubt;
  // No column of integers has 05, -0 or an exponent.
  const auto is_proof = [&](std::string_view cell) {
    const std::string_view fraction = cell.substr(cell.find(',') + 1);
    return is_decimal(cell) &&
           ((fraction.size() > 1 && fraction[0] == '0') || cell.starts_with("-0,") ||
            fraction.find_first_of("eE") != kNowhere);
  };
  if (any_of(rows, [&](auto& row) { return any_of(row.cells, is_proof); }))
    return Commas::are_decimal;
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
  throw ArgumentError(example +
                      " may have a decimal comma or a separator of thousands; pass --decimal "
                      "comma, or save the numbers without separators");
}

}  // namespace

Sample take_sample(Cursor text, bool whole, std::optional<char> mark) {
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
  sample.mark = mark ? *mark : is_hexadecimal(sample.rows) ? kHexadecimal : find_mark(sample.rows);
  return sample;
}

}  // namespace randassay::files
