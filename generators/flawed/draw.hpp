// What a control sampler works from: sound random numbers for one index of its stream.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <numbers>
#include <span>
#include <string_view>
#include <vector>

#include <randassay/distribution.hpp>
#include <randassay/options.hpp>
#include <randassay/type.hpp>

namespace randassay::generators::flawed {

// The sizes of defects are set against this many values.
inline constexpr double kCalibratedN = 1 << 23;

struct Draw {
  const Distribution& distribution;
  std::uint64_t key;  // From the seed.
  std::uint64_t index;
  std::uint64_t n;
  int variant;
  // For a control that keeps what it has worked out: no two sources have one number, nor have two
  // of a source's laws.
  std::uint64_t source_number = 0;
  std::uint64_t law_number = 0;

  const Law& law() const { return distribution.law(); }
  double parameter(int i) const { return distribution.parameters()[i]; }
  Draw at(std::uint64_t other) const {
    return {distribution, key, other, n, variant, source_number, law_number};
  }

  // Steele, Lea and Flood's SplitMix64 finaliser.
  static std::uint64_t mix(std::uint64_t x) {
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9U;
    x = (x ^ x >> 27) * 0x94D049BB133111EBU;
    return x ^ x >> 31;
  }

  // Independent for each index and each k.
  std::uint64_t word(std::uint64_t k = 0) const {
    constexpr std::uint64_t kGolden = 0x9E3779B97F4A7C15U;
    return mix(mix(key + index * kGolden) + (k + 1) * kGolden);
  }
  // In (0,1), from the word's top `bits`.
  double uniform(std::uint64_t k = 0, int bits = 52) const {
    return (static_cast<double>(word(k) >> (64 - bits)) + 0.5) / static_cast<double>(1ULL << bits);
  }
  double normal() const {
    return std::sqrt(-2 * std::log(uniform(0))) * std::cos(2 * std::numbers::pi * uniform(1));
  }

  // The law's value at a uniform, and at a normal deviate.
  double from_uniform(double u) const {
    return u < 0.5 ? law().quantile(u) : law().upper_quantile(1 - u);
  }
  double from_normal(double z) const {
    const double tail = std::erfc(std::abs(z) / std::numbers::sqrt2) / 2;
    return z < 0 ? law().quantile(tail) : law().upper_quantile(tail);
  }
  double sound() const { return from_uniform(uniform()); }

  // Where a fault that happens once lies: it varies with the seed, and leaves room for `length`.
  std::uint64_t fault(std::uint64_t length = 1) const {
    return n > length ? mix(key) % (n - length + 1) : 0;
  }
};

// Fills a whole draw, from the random numbers of its first index.
using VectorSampler = std::function<void(const Draw&, std::span<double>)>;

struct Control {
  std::string_view name;
  std::string_view summary;
  // The one distribution that it samples, with parameters that show its fault. Empty: any.
  std::string_view example;
  double (*sample)(const Draw&);
  // What --variant sets, if anything, and to what by default.
  int variant = 0;
  std::optional<Bounds> claimed_bounds = {};
  // Unset: f32, or a 64-bit integer for a discrete law.
  std::optional<Type> type = {};
  // Gives the sampler of one law of vectors. Where that is null, `sample` serves.
  VectorSampler (*prepare)(const Distribution&) = nullptr;
};

std::vector<Control> general_controls();
std::vector<Control> classic_controls();
std::vector<Control> varying_controls();
std::vector<Control> dependence_controls();
std::vector<Control> token_controls();
std::vector<Control> vector_controls();

double sound_shuffle(const Draw& draw);
double sound_token(const Draw& draw);
VectorSampler sound_vectors(const Distribution& law);

}  // namespace randassay::generators::flawed
