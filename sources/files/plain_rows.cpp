#include "sources/files/plain_rows.hpp"

#include <algorithm>
#include <cstring>

namespace randassay::files {

std::size_t PlainRows::take(const char* row, const char* limit, std::size_t most,
                            const Layout& layout) {
  if (!index(row, limit, layout.start.delimiter)) return 0;
  const std::size_t count = split(row, std::min(most, ShortNumbers::kCapacity), layout);
  if (count != 0) read_short_numbers(numbers_, count, layout.mark);
  return count;
}

// Makes sure that the special bytes after `row` are listed, unless it is near the limit.
bool PlainRows::index(const char* row, const char* limit, char delimiter) {
  constexpr std::ptrdiff_t kLongRow = 256;
  if (stretch_ != nullptr && next_ < end_ && row - stretch_ + kLongRow < end_[-1]) {
    while (stretch_ + *next_ < row) ++next_;
    return true;
  }
  const std::ptrdiff_t size = std::min(kStretch, limit - row - kLongRow);
  if (size <= 2 * kLongRow) return false;
  stretch_ = row;
  const std::size_t count =
      find_specials(row, size - size % kSpecialsStep, delimiter, specials_.data());
  std::fill_n(specials_.data() + count, 8, 0);
  next_ = specials_.data();
  end_ = next_ + count;
  return true;
}

std::size_t PlainRows::split(const char* row, std::size_t most, const Layout& layout) {
  const std::size_t before = layout.column;
  const std::size_t after = layout.most - 1 - before;
  const char delimiter = layout.start.delimiter;
  const char* const base = stretch_;
  const std::uint16_t* const end = end_;
  const std::uint16_t* special = next_;
  const std::uint16_t* after_row = special;

  // Moves `special` past a cell at `p`, and returns where the cell ends if it is plain.
  const auto pass_cell = [&](const char* p) -> const char* {
    const char* const first = base + *special++;
    if (first != p) return std::memcmp(p, "//", 2) != 0 ? first : nullptr;
    const char* const second = base + *special;
    special += 2;
    return *p == '"' && *second == '"' && base + special[-1] == second + 1 ? second + 1 : nullptr;
  };
  std::size_t count = 0;
  for (; count < most; ++count) {
    const char* p = row;
    for (std::size_t i = 0; i < before && p != nullptr; ++i) {
      p = pass_cell(p);
      p = p != nullptr && *p == delimiter && special <= end ? p + 1 : nullptr;
    }
    if (p == nullptr) break;
    for (; *p == ' ' && special < end; ++p) ++special;
    const char* const cell = p;
    p = base + *special++;
    if (p <= cell) break;
    cells_[count] = cell - base;
    cell_ends_[count] = p - base;
    numbers_.head[count] = load_eight(p - 16);
    numbers_.tail[count] = load_eight(p - 8);
    const unsigned negative = *cell == '-';
    const std::uint64_t length = p - cell - negative;
    numbers_.negative[count] = negative;
    // Without its first 0, a number of 15 digits such as R and spreadsheets write is short enough.
    const bool trim = length > ShortNumbers::kLongest;
    numbers_.length[count] = length - (unsigned{trim} & unsigned{cell[negative] == '0'});
    for (std::size_t i = 0; i < after && p != nullptr; ++i) {
      p = *p == delimiter && special <= end ? pass_cell(p + 1) : nullptr;
    }
    if (p == nullptr) break;
    if (*p == '\r') {
      ++p;
      ++special;
    }
    if (*p != '\n' || special > end) break;
    starts_[count] = row - base;
    row = p + 1;
    after_row = special;
  }
  starts_[count] = row - base;
  next_ = after_row;
  return count;
}

}  // namespace randassay::files
