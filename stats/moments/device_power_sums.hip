#include <algorithm>

#include "stats/moments/power_sums.hpp"
#include "stats/values/device_values.hpp"

namespace randassay::stats {
namespace {

constexpr unsigned kThreads = 256;

RANDASSAY_HOST_DEVICE void add_sums(Moments::PowerSums& to, const Moments::PowerSums& from) {
  to.first += from.first;
  to.second += from.second;
  to.third += from.third;
  to.fourth += from.fourth;
}

// No atomics: the order of the additions is fixed, and so is the result.
template <class Fast>
__global__ void sum_powers(DeviceValues values, double origin, Moments::PowerSums* per_block) {
  Moments::PowerSums own;
  values.for_each<Fast, kThreads>([origin](auto x) { return deviation(x, origin); },
                                  [&own](double d) { add_deviation(own, d); }, [] {});
  auto* sums = device::shared_memory<Moments::PowerSums>();
  sums[threadIdx.x] = own;
  for (unsigned half = kThreads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) add_sums(sums[threadIdx.x], sums[threadIdx.x + half]);
  }
  if (threadIdx.x == 0) per_block[blockIdx.x] = sums[0];
}

}  // namespace

Moments::PowerSums device_power_sums(View values, double origin) {
  const unsigned blocks =
      std::min(device::blocks_for(values.size(), kThreads * DeviceValues::kPerRound),
               4U * device::properties().multiprocessors);
  Buffer<Moments::PowerSums> per_block(blocks, Memory::device);
  device::launch(values.type() == Type::f64 ? sum_powers<double> : sum_powers<float>,
                 {blocks, kThreads, kThreads * sizeof(Moments::PowerSums)}, DeviceValues(values),
                 origin, per_block.data());
  Moments::PowerSums total{.count = static_cast<double>(values.size()), .origin = origin};
  for (const auto& sums : per_block.to_host()) add_sums(total, sums);
  return total;
}

}  // namespace randassay::stats
