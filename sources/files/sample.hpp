// The first rows of a text, split by the delimiter and read with the decimal mark that fit them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace randassay::files {

struct Row {
  std::vector<std::string_view> cells;
  std::string_view text;
  std::string_view comment;  // The last one since the row before.
  std::uint64_t line = 0;
  bool cut = false;  // Whether it goes on past the text at hand.
};

struct Sample {
  char delimiter = ' ';
  char mark = '.';
  std::vector<Row> rows;
  // Whether what was split at commas could also be numbers with decimal commas.
  bool commas_in_doubt = false;
};

// `text` is followed by kPadding line feeds, and is all of the input if `whole`.
Sample take_sample(std::string_view text, bool whole, std::optional<char> mark);

// Splits the line that `text` starts.
std::vector<std::string_view> split_line(std::string_view text, char delimiter);

}  // namespace randassay::files
