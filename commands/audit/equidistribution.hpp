// The exact test of a quasi-random generator's words.
//
// Each coordinate's points are cut into the largest blocks of 2^m that start at a multiple of 2^m.
// Each of the 2^m equal intervals of [0,1) must then hold exactly one point of the block.
#pragma once

#include <cstdint>
#include <optional>

#include <randassay/buffer.hpp>
#include <randassay/portability.hpp>
#include <randassay/view.hpp>

namespace randassay::commands {

// A run's values are points `offset` to `offset + count - 1` of one coordinate after another.
struct PointLayout {
  static constexpr int kLargestBlockBits = 24;

  struct Block {
    std::uint64_t first;  // The number of its first value in the run.
    int bits;             // It has 2^bits values.
  };

  std::uint64_t offset;
  std::uint64_t count;

  RANDASSAY_HOST_DEVICE std::uint64_t point_of(std::uint64_t value) const {
    return offset + value % count;
  }

  // The largest that has the value's point, and neither of those just outside the run.
  RANDASSAY_HOST_DEVICE Block block_of(std::uint64_t value) const {
    const std::uint64_t point = point_of(value);
    int bits = kLargestBlockBits;
    while ((point ^ (offset - 1)) >> bits == 0 || (point ^ (offset + count)) >> bits == 0) --bits;
    return {value - point % (std::uint64_t{1} << bits), bits};
  }
};

// One bit for each interval of some consecutive blocks. A block has as many intervals as values, so
// interval k has the number of the block's value k.
class IntervalMarks {
 public:
  // For the whole blocks that make up the values [first, end), whose words lie in that memory.
  IntervalMarks(PointLayout layout, std::uint64_t first, std::uint64_t end, Memory memory);

  // Marks the intervals of 32-bit or 64-bit words, from the value numbered `first`.
  void add(std::uint64_t first, const View& words);
  // Once all have been added, the number of the first interval that has none.
  std::optional<std::uint64_t> first_empty() const;

 private:
  PointLayout layout_;
  std::uint64_t first_;
  // A last word follows the marks, and is not 0 if an interval was marked twice.
  Buffer<std::uint32_t> marks_;
};

}  // namespace randassay::commands
