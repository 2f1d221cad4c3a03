// Finds the values that are classes of weight 0. Bins count them at best, and keep no index.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <randassay/buffer.hpp>
#include <randassay/distribution.hpp>

#include <randassay/detail/sketch/tally.hpp>

namespace randassay::stats::tokens {

struct MaskedDraws {
  // The other's values have numbers that are `shift` higher.
  void merge(const MaskedDraws& other, std::uint64_t shift) {
    if (other.count != 0 && (count == 0 || other.first + shift < first)) {
      first = other.first + shift;
      value = other.value;
    }
    count += other.count;
  }

  std::uint64_t count = 0;
  std::uint64_t first = 0;
  double value = 0;  // Of the first.
};

struct MaskView {
  template <class T>
  RANDASSAY_HOST_DEVICE bool has(T value) const {
    if constexpr (std::is_integral_v<T>) {
      const std::uint64_t index = static_cast<std::uint64_t>(value) - loc;
      return is_masked[index < classes ? index : classes] != 0;
    } else {
      const double x = static_cast<double>(value) - static_cast<double>(loc);
      const auto index = static_cast<std::uint32_t>(x >= 0 && x < classes ? x : classes);
      return is_masked[index] != 0 && index == x;
    }
  }

  const std::uint8_t* is_masked;  // For each class, and then a 0.
  std::uint32_t classes;
  std::int64_t loc;
};

class Mask {
 public:
  // Unset unless the distribution is one table of classes, and some have no weight. Classes are
  // left out where the type rounds their neighbours to them.
  static std::optional<Mask> of(const Distribution& distribution, Type type);

  // Any threads may call this at once for values on the host, and one for values on the GPU.
  MaskedDraws find(const View& values);

 private:
  std::vector<std::uint8_t> is_masked_;
  std::int64_t loc_ = 0;
  Buffer<std::uint8_t> on_device_;
  Buffer<Count> found_on_device_;
};

// Adds their number to found[0], and raises found[1] to the complement of the first one's index.
void find_masked_on_device(const MaskView& mask, const View& values, Count* found);

}  // namespace randassay::stats::tokens
