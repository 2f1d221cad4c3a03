#include "sources/files/layout.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

#include <randassay/detail/nearest.hpp>
#include <randassay/error.hpp>

#include "sources/files/number.hpp"
#include "sources/files/sample.hpp"

namespace randassay::files {
namespace {

using Cells = std::vector<std::string_view>;

std::string unquoted(std::string_view cell) {
  if (cell.size() < 2 || cell.front() != '"' || cell.back() != '"') return std::string(cell);
  std::string name;
  for (std::size_t i = 1; i + 1 < cell.size(); i += cell[i] == '"' ? 2 : 1) name += cell[i];
  return name;
}

bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 11> kMarks = {"",     "NA",   "N/A", "n/a", "<NA>", "NULL",
                                                       "null", "None", "?",   "-",   "."};
  return std::ranges::find(kMarks, unquoted(cell)) != kMarks.end() || cell.starts_with("**") ||
         (cell.starts_with('#') && cell.find_first_of("/!?") != std::string_view::npos);
}

// The rows of a sample, divided into a title, a header and values.
class Table {
 public:
  explicit Table(Sample sample) : sample_(std::move(sample)) {
    find_numeric_columns();
    find_first_row();
    find_names();
  }

  Layout layout(std::string_view text, bool whole, const std::string& column) const {
    if (column.empty()) refuse_count();
    Layout layout;
    layout.delimiter = sample_.delimiter;
    layout.mark = sample_.mark;
    layout.offset = rows()[first_].text.data() - text.data();
    layout.line = rows()[first_].line;
    const bool one_row = whole && first_ + 1 == rows().size() && names_.empty() && width() > 1;
    layout.all = column == "all" ? std::ranges::find(names_, column) == names_.end()
                                 : column.empty() && one_row;
    if (layout.all) {
      layout.column = has_row_names() ? 1 : 0;
      const auto is_full = [&](const Row& row) { return row.cut || row.cells.size() == width(); };
      if (rows().size() > first_ + 1 && numeric_.back() > layout.column &&
          std::all_of(rows().begin() + first_, rows().end(), is_full))
        layout.shape = {0, numeric_.back() + 1 - layout.column};
    } else if (rows()[first_].cut) {
      throw InputError(fmt::format(
          "line {} is longer than 1 MiB; if it is all values, pass --column all", layout.line));
    } else {
      layout.column = column.empty() ? only_numeric_column() : find_column(column);
    }
    layout.fewest = std::max(numeric_.back(), layout.column) + 1;
    layout.most = std::max(width(), names_.size());
    if (layout.all || layout.most > 1 || !names_.empty()) {
      layout.facts.push_back({"column", layout.all ? "all" : label(layout.column)});
    }
    if (first_ != 0) {
      layout.facts.push_back({"values start", fmt::format("line {}", layout.line)});
    }
    layout.may_have_total =
        std::ranges::none_of(rows().begin() + first_, rows().end() - 1,
                             [](const Row& row) { return is_label_of_total(row.cells[0]); });
    if (layout.mark == ',') layout.facts.push_back({"decimal mark", "comma"});
    return layout;
  }

 private:
  const std::vector<Row>& rows() const { return sample_.rows; }
  std::size_t width() const { return width_; }
  bool is_number(std::string_view cell) const {
    return parse_number(cell, sample_.mark).has_value();
  }

  // The width is that of most rows with a number in them.
  void find_numeric_columns() {
    std::map<std::size_t, std::vector<const Row*>> by_width;
    for (const Row& row : rows()) {
      if (row.cut && !by_width.empty()) break;
      if (std::ranges::any_of(row.cells, [&](auto cell) { return is_number(cell); })) {
        by_width[row.cells.size()].push_back(&row);
      }
    }
    if (by_width.empty()) refuse_without_numbers();
    const auto& [width, body] = *std::ranges::max_element(
        by_width, {}, [](const auto& entry) { return entry.second.size(); });
    width_ = width;
    for (std::size_t column = 0; column < width_; ++column) {
      std::size_t numbers = 0;
      std::size_t words = 0;
      for (const Row* row : body) {
        const std::string_view cell = row->cells[column];
        if (is_number(cell)) {
          ++numbers;
        } else if (!is_missing(cell)) {
          ++words;
        }
      }
      if (numbers != 0 && numbers >= words) numeric_.push_back(column);
    }
    if (numeric_.empty()) {
      throw InputError(fmt::format("no column is mostly numbers; line {} is {}", body.back()->line,
                                   shown(body.back()->text)));
    }
  }

  [[noreturn]] void refuse_without_numbers() const {
    if (rows().empty()) throw InputError("it has only comments and empty lines");
    const Row& row = rows()[std::min<std::size_t>(1, rows().size() - 1)];
    if (row.cut) throw InputError(fmt::format("line {} is longer than 1 MiB", row.line));
    throw InputError(fmt::format("it has no numbers; line {} is {}", row.line, shown(row.text)));
  }

  std::size_t count_numbers(const Row& row) const {
    return std::ranges::count_if(numeric_, [&](std::size_t column) {
      return column < row.cells.size() && is_number(row.cells[column]);
    });
  }

  // Unset for a row of another width.
  std::optional<std::size_t> count_empty(const Row& row) const {
    if (row.cells.size() != width()) return std::nullopt;
    return std::ranges::count_if(
        numeric_, [&](std::size_t column) { return unquoted(row.cells[column]).empty(); });
  }

  // pandas names columns 0, 1, ... after an empty cell for its index.
  static bool is_pandas_header(const Row& row) {
    for (std::size_t i = 1; i < row.cells.size(); ++i) {
      if (unquoted(row.cells[i]) != std::to_string(i - 1)) return false;
    }
    return row.cells.size() > 1 && unquoted(row.cells[0]).empty();
  }

  // Whether every numeric cell below the first row of values is written with a fraction.
  bool has_only_fractions_below() const {
    const auto is_fraction = [&](const Row& row, std::size_t column) {
      const auto number =
          column < row.cells.size() ? parse_number(row.cells[column], sample_.mark) : std::nullopt;
      return row.cut || !number || number->form != Number::Form::integer;
    };
    constexpr std::size_t kEnoughToTell = 20;
    return rows().size() > first_ + kEnoughToTell &&
           std::all_of(rows().begin() + first_ + 1, rows().end(), [&](const Row& row) {
             return std::ranges::all_of(
                 numeric_, [&](std::size_t column) { return is_fraction(row, column); });
           });
  }

  // Without its index, pandas writes the names 0, 1, ... alone, and its floats with fractions.
  bool starts_with_numbered_names() const {
    const Cells& cells = rows()[0].cells;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (cells[i] != std::to_string(i)) return false;
    }
    return first_ == 0 && cells.size() == width() && has_only_fractions_below();
  }

  // Programs in Fortran and C often write the number of values first.
  void refuse_count() const {
    const Row& row = rows()[first_];
    const auto number =
        row.cells.size() == 1 ? parse_number(row.cells[0], sample_.mark) : std::nullopt;
    if (number && number->form == Number::Form::integer && number->negative == 0 &&
        number->digits >= rows().size() - first_ - 1 && has_only_fractions_below()) {
      throw InputError(
          fmt::format("line {}: {} may be a count of the values; remove it, or if it is a value "
                      "pass --column 1",
                      row.line, shown(row.cells[0])));
    }
  }

  // Whether a row was meant as values, though some are missing or damaged. Such a row must not
  // pass for a header, since it would then be dropped.
  bool is_meant_as_values(const Row& row) const {
    const auto is_damaged = [&](std::string_view cell) {
      Number number;
      return scan_number(cell.data(), sample_.mark, number) != nullptr &&
             number.form != Number::Form::integer && cell.find(' ') == std::string_view::npos;
    };
    const auto is_like_value = [&](std::string_view cell) {
      return is_number(cell) || is_missing(cell) || is_damaged(cell);
    };
    if (std::ranges::all_of(row.cells, is_like_value)) return true;
    return row.cells.size() == width() && std::ranges::any_of(numeric_, [&](std::size_t column) {
             return !unquoted(row.cells[column]).empty() && is_like_value(row.cells[column]);
           });
  }

  // Whether the row above `first_`, which would pass for a header, lies right below a real one.
  // With one or two columns a title looks like a header too, so the row must also have digits.
  bool is_below_header() const {
    if (first_ < 2) return false;
    const Row& header = rows()[first_ - 2];
    const Row& row = rows()[first_ - 1];
    if (header.cells.size() != width() || header.line + 1 != row.line ||
        std::any_of(header.cells.begin() + 1, header.cells.end(), is_missing) ||
        std::ranges::any_of(header.cells, [&](auto cell) { return is_number(cell); })) {
      return false;
    }
    if (width() > 2 && sample_.delimiter != ' ' && row.cells.size() == width()) return true;
    return std::ranges::any_of(row.text, is_digit);
  }

  void find_first_row() {
    // The first row that is as full of numbers as any. Those before it may be "seed, 42".
    const auto numbers = [&](const Row& row) {
      return row.cells.size() == width() ? count_numbers(row) : 0;
    };
    first_ = std::ranges::max_element(rows(), {}, numbers) - rows().begin();
    while (first_ != 0 && is_meant_as_values(rows()[first_ - 1])) --first_;
    // "a," is a title at the top, but below a header it is a row that lacks its value.
    std::size_t top = first_;
    while (top != 0 && count_empty(rows()[top - 1]) == numeric_.size()) --top;
    if (top != 0 && count_empty(rows()[top - 1]) == 0U) first_ = top;
    if (first_ + 1 < rows().size() && is_pandas_header(rows()[first_]) &&
        !rows()[first_ + 1].cells.empty() && !rows()[first_ + 1].cells[0].empty()) {
      ++first_;
    } else if (starts_with_numbered_names()) {
      first_ = 1;
    } else if (is_below_header()) {
      --first_;
    }
  }

  bool first_column_counts_rows() const {
    if (numeric_.size() < 2 || numeric_.front() != 0) return false;
    std::optional<std::uint64_t> last;
    for (std::size_t i = first_; i < rows().size() && !rows()[i].cut; ++i) {
      const auto number = parse_number(rows()[i].cells[0], sample_.mark);
      if (!number) continue;
      if (number->form != Number::Form::integer || number->digits <= last) return false;
      last = number->digits;
    }
    return true;
  }

  void find_names() {
    const Row& first = rows()[first_];
    // numpy.savetxt writes its header as a comment.
    Cells cells = first_ != 0 ? rows()[first_ - 1].cells : Cells{};
    if (first_ == 0 && !first.comment.empty()) cells = split_line(first.comment, sample_.delimiter);
    if (cells.empty()) return;
    if (width() == 1 && sample_.delimiter == ' ') {
      if (first_ == 0 && cells.size() > 1) return;
      cells = {{cells.front().data(), cells.back().data() + cells.back().size()}};
    }
    // R's write.table gives its row names no heading.
    if (cells.size() + 1 == width() && (cells[0].starts_with('"') || first_column_counts_rows()) &&
        !first.cells.empty() && !first.cells.back().empty()) {
      cells.insert(cells.begin(), "");
    }
    if (cells.size() <= numeric_.back() || (sample_.delimiter == ' ' && cells.size() > width())) {
      return;
    }
    for (const std::string_view cell : cells) names_.push_back(unquoted(cell));
  }

  bool has_row_names() const {
    if (width() < 2) return false;
    if (!names_.empty()) {
      return (names_[0].empty() || names_[0] == "Unnamed: 0") &&
             (numeric_.front() != 0 || first_column_counts_rows());
    }
    const Cells& cells = rows()[first_].cells;
    return cells.size() > 1 && cells[0].starts_with('"') && !cells[1].starts_with('"') &&
           first_column_counts_rows();
  }

  std::string label(std::size_t column) const {
    const bool named = column < names_.size() && !names_[column].empty();
    return named ? shown(names_[column]) : std::to_string(column + 1);
  }

  std::string labels(const std::vector<std::size_t>& columns) const {
    constexpr std::size_t kMost = 8;
    std::vector<std::string> listed;
    for (std::size_t i = 0; i < std::min(columns.size(), kMost); ++i) {
      listed.push_back(label(columns[i]));
    }
    if (columns.size() > kMost) listed.emplace_back("...");
    return fmt::format("{}", fmt::join(listed, ", "));
  }

  std::size_t only_numeric_column() const {
    std::vector<std::size_t> columns = numeric_;
    if (has_row_names()) std::erase(columns, 0);
    if (columns.size() == 1) return columns[0];
    throw InputError(fmt::format(
        "it has {} numeric columns ({}); choose one with --column, or pass --column all{}",
        columns.size(), labels(columns),
        sample_.commas_in_doubt ? "; if its commas are decimal ones, pass --decimal comma" : ""));
  }

  std::size_t find_column(const std::string& column) const {
    const auto named = std::ranges::count(names_, column);
    if (named == 1) return std::ranges::find(names_, column) - names_.begin();
    if (named > 1) {
      throw InputError(fmt::format("{} columns are named {}; give a number", named, shown(column)));
    }
    std::size_t number = 0;
    const char* last = column.data() + column.size();
    if (std::from_chars(column.data(), last, number).ptr == last) {
      if (number >= 1 && number <= width()) return number - 1;
      throw InputError(fmt::format("it has no column {}; they go from 1 to {}", column, width()));
    }
    throw InputError(fmt::format("it has no column {}{}; the numeric ones are {}", shown(column),
                                 detail::did_you_mean(column, names_), labels(numeric_)));
  }

  Sample sample_;
  std::size_t width_ = 0;
  std::vector<std::size_t> numeric_;  // In increasing order, and never empty.
  std::size_t first_ = 0;             // The first row of values.
  std::vector<std::string> names_;    // Empty without a header.
};

}  // namespace

Layout find_layout(std::string_view text, bool whole, const SourceSpec& spec) {
  return Table(take_sample(text, whole, spec.decimal)).layout(text, whole, spec.column);
}

bool is_label_of_total(std::string_view cell) {
  std::string label = unquoted(cell);
  for (char& c : label) c |= 0x20;
  if (label.ends_with(':')) label.pop_back();
  return label == "total" || label == "sum" || label == "mean" || label == "average";
}

std::string shown(std::string_view cell) {
  constexpr std::size_t kLongest = 60;
  std::string text(cell.substr(0, kLongest));
  std::ranges::replace(text, '\0', '?');  // It would end the message.
  return "'" + text + (cell.size() > kLongest ? "...'" : "'");
}

}  // namespace randassay::files
