// Reads a View of any element type inside a kernel.
#pragma once

#include <cstdint>

#include <randassay/kernel.hpp>
#include <randassay/view.hpp>

#include "stats/sketch/intake.hpp"

namespace randassay::stats {

struct DeviceValues {
  explicit DeviceValues(View view) : data(view.data()), size(view.size()), type(view.type()) {}

  // Returns f(the value at that index). The type is chosen at run time, which keeps the number of
  // kernels small, and costs little since all threads choose alike.
  template <class F>
  __device__ auto with(std::uint64_t index, F f) const {
    switch (type) {
      case Type::f16:  // NOLINT(bugprone-branch-clone): the branches differ in type.
        return f(at<Half>(index));
      case Type::bf16:
        return f(at<BFloat16>(index));
      case Type::f32:
        return f(at<float>(index));
      case Type::f64:
        return f(at<double>(index));
      default:
        return visit_integer(type, [&](auto zero) { return f(at<decltype(zero)>(index)); });
    }
  }

  template <class T>
  __device__ T at(std::uint64_t index) const {
    return static_cast<const T*>(data)[index];
  }

  // Shares the values out over a grid of blocks of kThreads, in rounds of at most kPerRound a
  // thread, and calls use(convert(value)) on each. All threads of a block call end_round()
  // together.
  //
  // Values of type Fast are loaded a round ahead, which keeps the memory busy across a barrier.
  template <class Fast, unsigned kThreads, class Convert, class Use, class EndRound>
  __device__ void for_each(Convert convert, Use use, EndRound end_round) const {
    constexpr int kEach = 4 * kPerRound / sizeof(Fast);
    const std::uint64_t per_block = std::uint64_t{kThreads} * kEach;
    const std::uint64_t stride = per_block * gridDim.x;
    std::uint64_t first = blockIdx.x * per_block;
    if (type == kTypeOf<Fast> && first + per_block <= size) {
      Fast next[kEach];
      load<kThreads>(first, next);
      for (; first + per_block <= size; first += stride) {
        Fast now[kEach];
        RANDASSAY_UNROLL
        for (int k = 0; k < kEach; ++k) now[k] = next[k];
        if (first + stride + per_block <= size) load<kThreads>(first + stride, next);
        RANDASSAY_UNROLL
        for (const Fast value : now) use(convert(value));
        end_round();
      }
    }
    for (; first < size; first += stride) {
      const std::uint64_t end = first + per_block < size ? first + per_block : size;
      for (std::uint64_t i = first + threadIdx.x; i < end; i += kThreads) use(with(i, convert));
      end_round();
    }
  }

  static constexpr int kPerRound = 16;

  const void* data;
  std::uint64_t size;
  Type type;

 private:
  template <class T>
  static constexpr Type kTypeOf = type_of<T>();

  template <unsigned kThreads, class T, int kCount>
  __device__ void load(std::uint64_t first, T (&values)[kCount]) const {
    const T* own = static_cast<const T*>(data) + first + threadIdx.x;
    RANDASSAY_UNROLL
    for (int k = 0; k < kCount; ++k) values[k] = own[k * kThreads];
  }
};

}  // namespace randassay::stats
