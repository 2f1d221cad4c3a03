#include <randassay/kernel.hpp>

#include "stats/scores/sink.hpp"

namespace randassay::stats {
namespace {

__global__ void fold_copies(Count* counters, unsigned size) {
  const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at >= size) return;
  Count sum = 0;
  for (unsigned copy = 0; copy < Sink::kDeviceCopies; ++copy) sum += counters[copy * size + at];
  counters[at] = sum;
}

}  // namespace

void fold_device_copies(Count* counters, unsigned size) {
  constexpr unsigned kThreads = 256;
  device::launch(fold_copies, {device::blocks_for(size, kThreads), kThreads}, counters, size);
}

}  // namespace randassay::stats
