// The functions that turn words into values behind cuRAND's kernel API.
#include "commands/exhaust/transforms.hpp"

#if defined(__CUDACC__) && __has_include(<curand_kernel.h>)

#define QUALIFIERS static __forceinline__ __host__ __device__
#define HOST_HAVE_ERFCINVF  // nvcc supplies it. Without this, the inverse CDF is 0 on the host.
#include <curand_kernel.h>

namespace randassay::exhaustive {
namespace {

struct UniformFloat {
  RANDASSAY_HOST_DEVICE float operator()(unsigned word) const { return _curand_uniform(word); }
};

struct UniformDouble32 {
  RANDASSAY_HOST_DEVICE double operator()(unsigned word) const {
    return _curand_uniform_double(word);
  }
};

struct UniformDouble {
  RANDASSAY_HOST_DEVICE double operator()(unsigned low, unsigned high) const {
    return _curand_uniform_double_hq(low, high);
  }
};

struct BoxMuller {
  RANDASSAY_HOST_DEVICE float operator()(unsigned radius, unsigned angle) const {
    return _curand_box_muller(radius, angle).x;
  }
};

struct InverseCdfFloat {
  RANDASSAY_HOST_DEVICE float operator()(unsigned word) const { return _curand_normal_icdf(word); }
};

struct InverseCdfDouble {
  RANDASSAY_HOST_DEVICE double operator()(unsigned word) const {
    return _curand_normal_icdf_double(word);
  }
};

}  // namespace

std::vector<Transform> curand_transforms() {
  Transform normal = make_transform("curand:normal", BoxMuller{}, Normal());
  normal.slices = box_muller_slices(0x1p-33);

  std::vector<Transform> all = {
      make_transform("curand:uniform", UniformFloat{}, Uniform()),
      make_transform("curand:uniform_double", UniformDouble{}, Uniform()),
      make_transform("curand:uniform_double32", UniformDouble32{}, Uniform()),
      normal,
      make_transform("curand:normal_icdf", InverseCdfFloat{}, Normal()),
      make_transform("curand:normal_icdf_double", InverseCdfDouble{}, Normal())};
  for (Transform& transform : all) {
    transform.bounds = Bounds::open_closed;
    transform.facts = {{"library", "cuRAND " + std::to_string(CURAND_VER_MAJOR) + "." +
                                       std::to_string(CURAND_VER_MINOR) + "." +
                                       std::to_string(CURAND_VER_PATCH)}};
  }
  return all;
}

}  // namespace randassay::exhaustive

#else

std::vector<randassay::Transform> randassay::exhaustive::curand_transforms() { return {}; }

#endif
