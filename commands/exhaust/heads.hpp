// Run-length coding on the GPU, so that only the changes of value cross the bus.
#pragma once

#include <cstddef>
#include <cstdint>

namespace randassay::exhaustive {

// The first value of a run, and its place in the tile.
template <class Bits>
struct Head {
  Bits bits;
  std::uint32_t place;
};

// Where one tile's heads lie in the list of all.
struct HeadSpan {
  std::uint32_t first;
  std::uint32_t count;
};

// All pointers are to device memory. `spans` has one more entry than there are tiles, and that
// one's count becomes the number of all heads.
template <class Bits>
void find_heads(const Bits* values, std::size_t tiles, std::uint32_t length, Head<Bits>* heads,
                HeadSpan* spans);

}  // namespace randassay::exhaustive
