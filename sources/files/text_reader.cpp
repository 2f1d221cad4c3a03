#include "sources/files/text_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include <randassay/error.hpp>

namespace randassay::files {

TextReader::TextReader(std::unique_ptr<Input> input, const SourceSpec& spec)
    : input_(std::move(input)) {
  constexpr std::uint64_t kWindow = 1 << 20;
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (input_->head(kByteOrderMark.size()) == kByteOrderMark) position_ = kByteOrderMark.size();
  // A small file's window is longer than the file, so that the first read meets the end.
  window_.resize(std::min(kWindow, input_->size().value_or(kWindow) + 2 * kLongestCell) +
                 2 * kPadding);
  fill(0);
  try {
    layout_ = find_layout({cursor_.p, cursor_.end}, ended_, spec);
  } catch (const Error& error) {
    const std::string_view cause = error.what();
    throw InputError(
        fmt::format("{}{} {}", input_->name(), cause.starts_with("line") ? ',' : ':', cause));
  }
  cursor_.p += layout_.offset;
  cursor_.line = layout_.line;
  cursor_.delimiter = layout_.delimiter;
}

std::vector<Number> TextReader::peek(std::size_t count) {
  std::vector<Number> numbers;
  const Cursor start = cursor_;
  while (numbers.size() < count && cursor_.p < refill_at_) {
    if (const std::optional<Number> number = step()) numbers.push_back(*number);
  }
  cursor_ = start;
  cell_ = 0;
  skipped_ = {};
  return numbers;
}

std::vector<std::string> TextReader::notes() const {
  const bool run_ends_text = skipped_.last + 1 == cursor_.line;
  const std::uint64_t lines = skipped_.lines - (run_ends_text ? skipped_.in_last_run : 0);
  if (lines == 0) return {};
  return {fmt::format(
      "{}: comments and empty rows among the values were skipped, {} in all, from line {}",
      input_->name(), lines, skipped_.first)};
}

bool TextReader::refill() {
  if (ended_) return false;
  const std::size_t kept = cursor_.end - cursor_.p;
  std::memmove(text(), cursor_.p, kept);
  fill(kept);
  return cursor_.p < refill_at_;
}

void TextReader::fill(std::size_t kept) {
  const std::size_t room = window_.size() - 2 * kPadding - kept;
  const std::size_t got = input_->read(position_, room, text() + kept);
  position_ += got;
  ended_ = got < room;
  char* end = text() + kept + got;
  while (ended_ && input_->stopped() && end != text() && !is_line_end(end[-1])) --end;
  std::fill_n(end, kPadding, '\n');
  cursor_.p = text();
  plain_.forget();
  // At the end, one line feed of the padding counts as text, to end a last line that has none.
  cursor_.end = ended_ ? end + 1 : end;
  refill_at_ = ended_ ? cursor_.end : end - kLongestCell - 2;
}

std::optional<Number> TextReader::step() {
  std::optional<Number> number;
  if (cell_ == 0 && cursor_.skip_empty_row()) {
    if (skipped_.lines++ == 0) skipped_.first = cursor_.line;
    const bool goes_on = std::exchange(skipped_.last, cursor_.line) + 1 == cursor_.line;
    skipped_.in_last_run = goes_on ? skipped_.in_last_run + 1 : 1;
    end_line();
    return number;
  }
  if (cell_ == layout_.column || (layout_.all && cell_ > layout_.column)) {
    number = take_number();
  } else {
    pass_cell();
  }
  end_cell();
  return number;
}

void TextReader::pass_cell() {
  const std::string_view cell = cursor_.take_cell();
  if (cell.empty() ? cell_ > kMostCells : cell_ >= layout_.most) refuse_row(cell_ + 1);
  // The last rows always come this way, since PlainRows stops short of the end.
  if (cell_ == 0 && ended_ && layout_.may_have_total && is_label_of_total(cell)) {
    refuse(cursor_.line,
           shown(cell) + " is a summary, not a value; remove the row, or stop before it with -n");
  }
}

std::optional<Number> TextReader::take_number() {
  number_start_ = cursor_;
  Number plain;
  const char* const end = scan_number(cursor_.p, plain_mark(), plain);
  if (end != nullptr && cursor_.ends_cell(end)) {
    cursor_.p = end;
    return plain;
  }
  const std::string_view cell = cursor_.take_cell();
  check_length();
  if (const std::optional<Number> number = parse_number(cell, layout_.mark)) return number;
  // Rows of values may end with delimiters.
  if (layout_.all && cell.empty() && cursor_.skip_empty_row()) return std::nullopt;
  refuse_cell("a number");
}

void TextReader::end_cell() {
  ++cell_;
  if (cursor_.next_cell()) return;
  if (cell_ < layout_.fewest && !layout_.all) refuse_row(cell_);
  cell_ = 0;
  end_line();
}

void TextReader::end_line() {
  check_length();
  cursor_.next_line();
}

// A scan that ran to the end of the window stopped at the padding, and not at a line's end.
void TextReader::check_length() const {
  if (cursor_.p + 1 >= cursor_.end && !ended_) {
    refuse(cursor_.line, "a cell or comment is longer than 64 KiB");
  }
}

void TextReader::refuse(std::uint64_t line, const std::string& cause) const {
  throw InputError(fmt::format("{}, line {}: {}", input_->name(), line, cause));
}

void TextReader::refuse_cell(const std::string& wanted) const {
  Cursor at = number_start_;
  const std::uint64_t line = at.line;
  const std::string_view cell = at.take_cell();
  if (!cell.empty() && cell != "\"\"")
    refuse(line, fmt::format("{} is not {}", shown(cell), wanted));
  refuse(line, layout_.all ? "a cell is empty"
                           : fmt::format("the cell in column {} is empty", layout_.column + 1));
}

void TextReader::refuse_row(std::size_t cells) const {
  check_length();
  refuse(cursor_.line,
         cells > layout_.most
             ? fmt::format("it has more cells than the {} that other rows have", layout_.most)
             : fmt::format("it has {} of the {} cells that other rows have", cells, layout_.most));
}

}  // namespace randassay::files
