#include <randassay/kernel.hpp>

#include "stats/tokens/masked.hpp"

namespace randassay::stats::tokens {
namespace {

constexpr unsigned kThreads = 256;
constexpr unsigned kEach = 16;

template <class T>
__global__ void find_masked(MaskView mask, const T* values, std::size_t count, Count* found) {
  RANDASSAY_UNROLL
  for (unsigned k = 0; k < kEach; ++k) {
    const std::size_t i = (std::size_t{blockIdx.x} * kEach + k) * kThreads + threadIdx.x;
    if (i >= count || !mask.has(values[i])) continue;
    add_to(found[0], 1);
    raise_to(found[1], ~Count{i});
  }
}

}  // namespace

void find_masked_on_device(const MaskView& mask, const View& values, Count* found) {
  visit(values.type(), [&](auto zero) {
    using T = decltype(zero);
    device::launch(find_masked<T>, {device::blocks_for(values.size(), kThreads * kEach), kThreads},
                   mask, values.as<T>(), values.size(), found);
  });
}

}  // namespace randassay::stats::tokens
