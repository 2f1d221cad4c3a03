// permutation(length): one draw is the numbers from `first` to first + length - 1, in random order.
#pragma once

#include <cmath>
#include <cstdint>

#include <randassay/family.hpp>

namespace randassay::stats {

class PermutationModel final : public Model {
 public:
  explicit PermutationModel(Parameters given);

  Shape draw_shape() const override { return {static_cast<std::size_t>(length)}; }
  bool discrete() const override { return true; }

  int length;
  std::int64_t first;
};

}  // namespace randassay::stats
