#include <randassay/kernel.hpp>

#include <algorithm>
#include <bit>
#include <vector>

#include "commands/audit/equidistribution.hpp"

namespace randassay::commands {
namespace {

using std::uint32_t, std::uint64_t;

template <class Word>
RANDASSAY_HOST_DEVICE uint64_t interval_of(Word word, PointLayout::Block block) {
  return block.first + (word >> 1 >> (8 * sizeof(Word) - 1 - block.bits));
}

struct Marks {
  PointLayout layout;
  uint64_t first;
  uint32_t* bits;
  uint32_t* twice;
};

template <class Word>
__global__ void mark_on_device(const Word* words, uint64_t first, uint64_t count, Marks marks) {
  const uint64_t i = uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const uint64_t at = interval_of(words[i], marks.layout.block_of(first + i)) - marks.first;
  const uint32_t bit = 1U << at % 32;
  if ((atomicOr(marks.bits + at / 32, bit) & bit) != 0) *marks.twice = 1;
}

template <class Word>
void mark(const View& view, uint64_t first, Marks marks) {
  constexpr unsigned kThreads = 256;
  const Word* words = view.as<Word>();
  const uint64_t count = view.size();
  if (is_on_device(view.memory())) {
    return device::launch(mark_on_device<Word>, {device::blocks_for(count, kThreads), kThreads},
                          words, first, count, marks);
  }
  uint32_t twice = 0;
  for (uint64_t i = 0; i < count;) {
    const PointLayout::Block block = marks.layout.block_of(first + i);
    const uint64_t stop = std::min(count, block.first + (uint64_t{1} << block.bits) - first);
    for (; i < stop; ++i) {
      const uint64_t at = interval_of(words[i], block) - marks.first;
      const uint32_t bit = 1U << at % 32;
      twice |= marks.bits[at / 32] & bit;
      marks.bits[at / 32] |= bit;
    }
  }
  *marks.twice |= twice;
}

}  // namespace

IntervalMarks::IntervalMarks(PointLayout layout, uint64_t first, uint64_t end, Memory memory)
    : layout_(layout), first_(first), marks_((end - first + 31) / 32 + 1, memory) {
  if (is_on_device(memory)) {
    device::set(marks_.data(), 0, marks_.bytes());
  } else {
    std::fill_n(marks_.data(), marks_.size(), 0);
  }
}

void IntervalMarks::add(uint64_t first, const View& words) {
  const Marks marks{layout_, first_, marks_.data(), marks_.data() + marks_.size() - 1};
  (words.type() == Type::u64 ? mark<uint64_t> : mark<uint32_t>)(words, first, marks);
}

std::optional<uint64_t> IntervalMarks::first_empty() const {
  const uint32_t* last = marks_.data() + marks_.size() - 1;
  uint32_t twice = 0;
  if (is_on_device(marks_.memory())) {
    device::copy(&twice, last, sizeof twice);
  } else {
    twice = *last;
  }
  if (twice == 0) return std::nullopt;
  const std::vector<uint32_t> bits = marks_.to_host();
  uint64_t word = 0;
  while (bits[word] == UINT32_MAX) ++word;
  return first_ + 32 * word + std::countr_one(bits[word]);
}

}  // namespace randassay::commands
