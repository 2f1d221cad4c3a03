// Reads the head's bits (head.hpp), which say whether each value lies in one tail of the law.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace randassay::stats {

using TailBits = std::span<const std::uint8_t>;

// So many bits lie within eight bytes, wherever they start.
inline constexpr std::uint64_t kBitsAtOnce = 56;

// Those from the one numbered `first` on, with zeros for any beyond the end.
inline std::uint64_t bits_at(TailBits bits, std::uint64_t first) {
  const std::size_t byte = first / 8;
  std::uint64_t word = 0;
  if (byte + sizeof word <= bits.size()) {
    std::memcpy(&word, &bits[byte], sizeof word);
  } else if (byte < bits.size()) {
    std::memcpy(&word, &bits[byte], bits.size() - byte);
  }
  return word >> first % 8 & ((std::uint64_t{1} << kBitsAtOnce) - 1);
}

// So many cells of a fold stay in the first-level cache, as bytes.
inline constexpr std::size_t kFoldTile = 1 << 15;

// Cell i counts the places below `size` that are i modulo `modulus`, and are set in either array.
// There must be under 256 places to a cell.
std::vector<std::uint32_t> fold_either(TailBits one, TailBits other, std::uint64_t size,
                                       std::size_t modulus, unsigned workers);

// The number of ones before any bit, in constant time.
class RunningCount {
 public:
  static constexpr std::uint64_t kStep = 256;  // A count is kept at each multiple of this.

  explicit RunningCount(TailBits bits);

  std::int64_t before(std::uint64_t bit) const {
    return before_[bit / kStep] + (bit % kStep == 0 ? 0 : since_step(bit));
  }

 private:
  std::int64_t since_step(std::uint64_t bit) const;

  TailBits bits_;
  std::vector<std::uint32_t> before_;
};

}  // namespace randassay::stats
