// Works out, from the start of a text, how its numbers are laid out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <randassay/report.hpp>
#include <randassay/shape.hpp>
#include <randassay/source.hpp>

namespace randassay::files {

struct Layout {
  char delimiter = ' ';
  char mark = '.';
  // Where the first row of values starts.
  std::size_t offset = 0;
  std::uint64_t line = 1;
  // A row has `fewest` cells or more, and any after the first `most` are empty.
  std::size_t fewest = 1;
  std::size_t most = 1;
  // The column to read, from 0. With `all`, rows are of any length, and are read from there on.
  std::size_t column = 0;
  bool all = false;
  // With `all`, the table's, but for its first length. Empty if the rows differ in length.
  Shape shape;
  // False if rows of values have labels such as "mean", so that a last one is no summary.
  bool may_have_total = true;
  // What was chosen and what was passed over, for the report.
  std::vector<Fact> facts;
};

// `text` is followed by kPadding line feeds, and is all of the input if `whole`. An Error's message
// is to follow the input's name and a colon.
Layout find_layout(std::string_view text, bool whole, const SourceSpec& spec);

// Such as a spreadsheet puts in a last row.
bool is_label_of_total(std::string_view cell);

// A cell as a message shows it: in quotes, and cut if it is long.
std::string shown(std::string_view cell);

}  // namespace randassay::files
