// Transforms with a known fault, which exhaust() must find.
#include <cmath>

#include "commands/exhaust/transforms.hpp"

namespace randassay::exhaustive {
namespace {

// The normal quantile to seven digits, for p = 0 and from 1e-10 up: Wichura's PPND7 (Algorithm
// AS 241, Applied Statistics 37, 1988).
RANDASSAY_HOST_DEVICE double normal_quantile(double p) {
  const double q = p - 0.5;
  if (::fabs(q) <= 0.425) {
    const double r = 0.180625 - q * q;
    return q * (((59.109374720 * r + 159.29113202) * r + 50.434271938) * r + 3.3871327179) /
           (((67.187563600 * r + 78.757757664) * r + 17.895169469) * r + 1);
  }
  const double r = ::sqrt(-::log(q < 0 ? p : 1 - p)) - 1.6;
  if (std::isinf(r)) return ::copysign(r, q);
  return ::copysign((((0.17023821103 * r + 1.3067284816) * r + 2.7568153900) * r + 1.4234372777) /
                        ((0.12021132975 * r + 0.73700164250) * r + 1),
                    q);
}

// The quantile is sound, but the uniform includes 0. One draw in 2^32 is infinite.
struct InverseCdf {
  RANDASSAY_HOST_DEVICE float operator()(std::uint32_t word) const {
    return static_cast<float>(normal_quantile(word * 0x1p-32));
  }
};

// Meant to lie in [0,1), but the words nearest 2^32 round up to it.
struct RoundsUp {
  RANDASSAY_HOST_DEVICE float operator()(std::uint32_t word) const {
    return static_cast<float>(word) * 0x1p-32F;
  }
};

}  // namespace

std::vector<Transform> flawed_transforms() {
  Transform rounds_up = make_transform("flawed:rounds_up", RoundsUp{}, Uniform());
  rounds_up.bounds = Bounds::closed_open;
  return {make_transform("flawed:inverse_cdf", InverseCdf{}, Normal()), rounds_up};
}

}  // namespace randassay::exhaustive
