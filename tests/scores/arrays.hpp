// Arrays of parameters, and draws that follow them.
#pragma once

#include <gmock/gmock.h>

#include <randassay/randassay.hpp>

#include "tests/audit/samples.hpp"

namespace randassay::tests {

inline std::vector<double> uniforms(std::size_t n, double lo, double hi, std::uint64_t seed = 7) {
  return draw(n, std::uniform_real_distribution(lo, hi), seed);
}

inline std::vector<double> log_uniforms(std::size_t n, double lo, double hi,
                                        std::uint64_t seed = 8) {
  return mapped<double>(uniforms(n, std::log(lo), std::log(hi), seed),
                        [](double x) { return std::exp(x); });
}

// Value i is sample(i, engine).
template <class T, class Sample>
std::vector<T> draw_each(std::size_t n, Sample sample, std::uint64_t seed = 1) {
  Engine engine(seed);
  std::vector<T> values(n);
  for (std::size_t i = 0; i < n; ++i) values[i] = T(sample(i, engine));
  return values;
}

inline std::vector<int> poissons(const std::vector<double>& means, std::uint64_t seed = 1) {
  return draw_each<int>(
      means.size(),
      [&](std::size_t i, Engine& e) { return std::poisson_distribution(means[i])(e); }, seed);
}

MATCHER(Passes, "") {
  *result_listener << to_text(arg);
  return arg.passed();
}

MATCHER_P2(FailsWith, check, text, "") {
  *result_listener << to_text(arg);
  const Check* found = arg.find(check);
  return found != nullptr && found->verdict == Verdict::fail &&
         found->detail.find(text) != std::string::npos;
}

inline auto IsRefused(const std::string& text) {
  return testing::ThrowsMessage<ArgumentError>(testing::HasSubstr(text));
}

}  // namespace randassay::tests
