#include <algorithm>

#include <randassay/kernel.hpp>

#include "device/gather.hpp"

namespace randassay::device {
namespace {

template <class Word>
__global__ void gather_words(const Word* origin, Layout layout, std::uint64_t first,
                             std::uint64_t count, Word* out) {
  const std::uint64_t threads = std::uint64_t{gridDim.x} * blockDim.x;
  for (std::uint64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += threads)
    out[i] = origin[layout.offset_of(first + i)];
}

}  // namespace

void gather_on_device(const void* origin, Type type, const Layout& layout, std::uint64_t first,
                      std::size_t count, void* out) {
  constexpr unsigned kThreads = 256;
  const unsigned blocks = std::min(blocks_for(count, kThreads), 1U << 16);
  visit_width(type, [&](auto zero) {
    using Word = decltype(zero);
    launch(gather_words<Word>, {blocks, kThreads}, static_cast<const Word*>(origin), layout, first,
           count, static_cast<Word*>(out));
  });
}

}  // namespace randassay::device
