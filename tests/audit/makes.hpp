// Sound samplers of 16-bit values, written forwards in floats as frameworks write them.
#pragma once

#include <functional>

#include <randassay/float16.hpp>

#include "tests/audit/samples.hpp"

namespace randassay::tests {

// The nearest value of T.
template <class T>
float in(double x) {
  return static_cast<float>(T(x));
}

// The next value of T towards 0.
template <class T>
float truncated(double x) {
  T nearest(x);
  if (std::abs(static_cast<double>(nearest)) > std::abs(x)) --nearest.bits;
  return static_cast<float>(nearest);
}

// PyTorch's uniform_ on a GPU, from cuRAND's uniform on (0,1]: the upper end becomes the lower.
template <class T>
float wrapped_uniform(float u, double a, double b) {
  const float value = in<T>(u * in<T>(in<T>(b) - in<T>(a)) + in<T>(a));
  return value == in<T>(b) ? in<T>(a) : value;
}

struct Sampled {
  std::string make;  // Words of the report's name for it.
  Distribution distribution;
  std::function<float(Engine&)> sample;
};

// Some of each make. The caller rounds their floats to T.
template <class T>
std::vector<Sampled> sound_samplers(double loc, double scale) {
  constexpr int kBits = T::kFractionBits;
  const auto grid = [](Engine& e, int bits) { return std::ldexp(e() >> (64 - bits), -bits); };
  const auto z = [](Engine& e) { return ziggurat<float>(e); };
  const auto gamma = [](Engine& e, double shape) {
    return in<T>(std::gamma_distribution(shape)(e));
  };
  const float m = in<T>(loc);
  const float s = in<T>(scale);
  const float width = in<T>(in<T>(loc + scale) - m);
  const Distribution normal = Normal(loc, scale);
  const Distribution uniform = Uniform(loc, loc + scale);
  // clang-format off
  return {
      {"truncated", normal, [=](Engine& e) { return truncated<T>(loc + scale * z(e)); }},
      {"parameters in", Normal(101 * loc, scale), [=](Engine& e) { return in<T>(101 * loc) + s * z(e); }},
      {"a standard draw in", Normal(0, scale), [=](Engine& e) { return in<T>(z(e)) * scale; }},
      {"step by step", normal, [=](Engine& e) { return m + in<T>(in<T>(z(e)) * s); }},
      {"step by step", LogNormal(loc, scale), [=](Engine& e) { return std::exp(in<T>(m + in<T>(in<T>(z(e)) * s))); }},
      {"a standard draw in", Gamma(1 + loc, 1 / scale), [=](Engine& e) { return gamma(e, in<T>(1 + loc)) / s; }},
      {"", Beta(2, 5), [=](Engine& e) { const float x = gamma(e, 2); return x / in<T>(x + gamma(e, 5)); }},
      {"a uniform of " + std::to_string(kBits + 1), uniform, [=](Engine& e) { return grid(e, kBits + 1) * width + m; }},
      {"a uniform of " + std::to_string(kBits), uniform, [=](Engine& e) { return in<T>(grid(e, kBits) * width) + m; }},
      {"sent to its lower", Uniform(), [=](Engine& e) { return wrapped_uniform<T>(1 - grid_uniform<float>(e), 0, 1); }},
      {"sent to its lower", Uniform(-scale, scale), [=](Engine& e) { return wrapped_uniform<T>(1 - grid_uniform<float>(e), -scale, scale); }},
      {"kept off the ends", Uniform(), [=](Engine& e) { return std::min(grid(e, 24), 1 - std::ldexp(0.5, -kBits)); }},
      {"truncated", Geometric(5e-4), [=](Engine& e) { return truncated<T>(std::geometric_distribution(5e-4)(e)); }},
  };
  // clang-format on
}

}  // namespace randassay::tests
