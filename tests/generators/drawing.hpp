// Opens generators by name, for the tests in this folder.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "generators/catalog.hpp"

namespace randassay::tests {

inline Request request_for(const std::string& name, const std::string& distribution = "",
                           Device device = Device::cpu) {
  Request request{SourceSpec(name), std::nullopt, device};
  if (!distribution.empty()) request.distribution = Distribution::parse(distribution);
  return request;
}

// The bytes of `count` values, read `step` at a time.
inline std::string draw_bytes(Request request, std::size_t count, std::size_t step) {
  request.spec.n = count;
  const auto source = open_source(request);
  std::vector<std::uint64_t> scratch(step);
  std::string bytes;
  for (std::size_t first = 0; first < count; first += step) {
    const View values = source->read(first, std::min(step, count - first), scratch.data());
    bytes.append(values.as<char>(), values.bytes());
  }
  return bytes;
}

template <class T>
std::vector<T> draw(Request request, std::size_t count) {
  request.spec.type = type_of<T>();
  const std::string bytes = draw_bytes(request, count, count);
  std::vector<T> values(count);
  bytes.copy(reinterpret_cast<char*>(values.data()), bytes.size());
  return values;
}

inline std::string why_unavailable(const std::string& name, Device device = Device::cpu) {
  const generators::Generator* generator = generators::find_generator(name);
  return generator != nullptr ? generator->why_unavailable(device) : "this version lacks " + name;
}

}  // namespace randassay::tests

#define SKIP_WITHOUT_GENERATOR(...)                                                    \
  if (const auto why = ::randassay::tests::why_unavailable(__VA_ARGS__); !why.empty()) \
  GTEST_SKIP() << why
