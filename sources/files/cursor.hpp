// Walks the cells of delimited text. The text must end with kPadding line feeds, which stop every
// scan, so only a search for a closing quote needs to know where the end is.
#pragma once

#include <string_view>
#include <vector>

#include "sources/files/number.hpp"

namespace randassay::files {

constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }

struct Cursor {
  const char* p;
  const char* end;
  char delimiter;  // A space stands for any run of spaces and tabs.
  std::uint64_t line = 1;

  // Form feeds and DOS's end-of-file mark count as spaces.
  bool is_blank(char c) const {
    return c == ' ' || (c == '\t' && delimiter != '\t') || c == '\f' || c == '\x1a';
  }

  void skip_blanks() {
    while (is_blank(*p)) ++p;
  }

  void skip_to_line_end() {
    while (!is_line_end(*p)) ++p;
  }

  // From the end of a line to the start of the next.
  void next_line() {
    p += *p == '\r' && p[1] == '\n' ? 2 : 1;
    ++line;
  }

  // Whether a comment starts here. What a spreadsheet writes for a number that it lacks or cannot
  // show is a cell: # before a word in capitals, as in #N/A and #NV, or a short run of #.
  bool at_comment() const {
    if (*p != '#') return *p == '%' || *p == '!' || (*p == '/' && p[1] == '/');
    const char* q = p + 1;
    while (*q == '#') ++q;
    if (q != p + 1) return q - p < 3 || q - p > 16 || is_blank(*q) || !ends_cell(q);
    if ((*q < 'A' || *q > 'Z') && (*q & 0x80) == 0) return true;
    while (!ends_cell(q) && (*q < 'a' || *q > 'z')) ++q;
    return !ends_cell(q);
  }

  // At the start of a line: moves to its end if it is blank or a comment, and else to its first
  // cell.
  bool skip_empty_line() {
    skip_blanks();
    if (at_comment()) skip_to_line_end();
    return is_line_end(*p);
  }

  // Moves to the end of the line if only empty cells are left on it.
  bool skip_empty_cells() {
    const char* q = p;
    while (*q == delimiter || is_blank(*q) || (*q == '"' && q[1] == '"')) q += *q == '"' ? 2 : 1;
    if (is_line_end(*q)) p = q;
    return is_line_end(*q);
  }

  bool ends_cell(const char* q) const {
    if (*q == delimiter || is_line_end(*q)) return true;
    return (delimiter == ' ' && is_blank(*q)) || (*q == '#' && q[1] == ' ');
  }

  // Moves to the end of this cell, and returns it with any quotes, but no blanks, around it.
  [[gnu::always_inline]] std::string_view take_cell() {
    const char* const start = p;
    if (*p == '"' && take_quoted()) return {start, p};
    for (;; ++p) {
      p = next_special(p);
      if (ends_cell(p)) break;
    }
    const char* last = p;
    while (last != start && is_blank(last[-1])) --last;
    return {start, last};
  }

  // From the end of a cell to the start of the next. If there is none, to the end of the line.
  [[gnu::always_inline]] bool next_cell() {
    if (is_line_end(*p)) return false;
    skip_blanks();
    if (*p == delimiter) {
      ++p;
      skip_blanks();
      return true;
    }
    if (at_comment()) skip_to_line_end();
    return !is_line_end(*p);
  }

  std::vector<std::string_view> take_cells() {
    skip_blanks();
    std::vector<std::string_view> cells = {take_cell()};
    while (next_cell()) cells.push_back(take_cell());
    return cells;
  }

 private:
  // Finds the next byte that may end a cell: the delimiter, or any byte up to '#'.
  const char* next_special(const char* q) const {
    for (;; q += 8) {
      const std::uint64_t bytes = load_eight(q);
      const std::uint64_t differences = bytes ^ in_each_byte(delimiter);
      const std::uint64_t found = (((bytes - in_each_byte('#' + 1)) & ~bytes) |
                                   ((differences - in_each_byte(1)) & ~differences)) &
                                  in_each_byte(0x80);
      if (found != 0) return q + std::countr_zero(found) / 8;
    }
  }

  // A quote that is not closed at the end of a cell is an ordinary character.
  bool take_quoted() {
    std::uint64_t lines = 0;
    const char* q = p + 1;
    for (;; ++q) {
      q = next_special(q);
      if (q >= end) return false;
      if (*q == '\n') ++lines;
      if (*q == '"' && *++q != '"') break;
    }
    const char* after = q;
    while (delimiter != ' ' && is_blank(*after)) ++after;
    if (!ends_cell(after)) return false;
    p = q;
    line += lines;
    return true;
  }
};

}  // namespace randassay::files
