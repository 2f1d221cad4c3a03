// The first rows of a text, split by the delimiter and read with the decimal mark that fit them.
#pragma once

#include "sources/files/cursor.hpp"

namespace randassay::files {

struct Row {
  std::vector<std::string_view> cells;
  std::string_view text;
  std::string_view comment;  // The last one since the row before.
  std::uint64_t line = 0;
  bool cut = false;  // Whether it goes on past the text at hand.

  // Empty beyond the row's end.
  std::string_view operator[](std::size_t i) const { return i < cells.size() ? cells[i] : ""; }
};

struct Sample {
  char delimiter = ' ';
  char mark = '.';
  std::vector<Row> rows;
  // Whether what was split at commas could also be numbers with decimal commas.
  bool commas_in_doubt = false;
};

// `text` is all of the input if `whole`.
Sample take_sample(Cursor text, bool whole, std::optional<char> mark);

}  // namespace randassay::files
