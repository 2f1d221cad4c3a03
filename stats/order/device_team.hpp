// Small steps that the kernels over scores share. For .hip files.
#pragma once

#include <cstdint>

#include <randassay/kernel.hpp>

namespace randassay::stats {

// Threads that work together: a wave, or half of one.
inline constexpr int kTeam = 32;

// Every thread of the team must call these, and each gets the result.
template <class T>
__device__ T team_sum(T x) {
  for (int mask = kTeam / 2; mask > 0; mask /= 2) x += __shfl_xor(x, mask);
  return x;
}

template <class T>
__device__ T team_max(T x) {
  for (int mask = kTeam / 2; mask > 0; mask /= 2) {
    const T other = __shfl_xor(x, mask);
    x = other > x ? other : x;
  }
  return x;
}

// sum + the dot product of the words' signed bytes
__device__ inline int add_products(int a, int b, int sum) {
#ifdef __CUDA_ARCH__
  return __dp4a(a, b, sum);
#else
  for (int i = 0; i < 32; i += 8)
    sum += static_cast<std::int8_t>(a >> i) * static_cast<std::int8_t>(b >> i);
  return sum;
#endif
}

}  // namespace randassay::stats
