// Writes files in memory, and reads them as a command would.
#pragma once

#include <fmt/ranges.h>

#include <cstring>
#include <random>

#include "generators/catalog.hpp"
#include "tests/files/memory_file.hpp"

namespace randassay::tests {

struct Ask {
  std::string column =
      "";  // NOLINT(readability-redundant-string-init): so that it may be left out.
  std::optional<Type> type = std::nullopt;
  std::optional<Distribution> distribution = std::nullopt;
  std::optional<char> decimal = std::nullopt;
  std::optional<std::uint64_t> n = std::nullopt;
  bool piped = false;
  std::optional<std::uint64_t> skip = std::nullopt;
  std::vector<std::int64_t> shape = {};
  bool words = false;  // As `bits` asks.
};

struct Loaded {
  Type type;
  std::string bytes;
  std::vector<double> values;
  Rounding rounding;
  Shape shape;
  std::string said;  // The facts and notes for the report.
};

inline Loaded load(std::string_view contents, const Ask& ask = {}) {
  const MemoryFile file(contents, ask.piped);
  SourceSpec spec(file.path());
  spec.column = ask.column;
  spec.type = ask.type;
  spec.decimal = ask.decimal;
  spec.n = ask.n;
  spec.skip = ask.skip;
  spec.shape = ask.shape;
  Request request{spec, ask.distribution};
  request.full_words = ask.words;
  const auto source = open_source(request);
  const SourceInfo& info = source->info();
  Loaded loaded{info.type, read_bytes(*source, 777), {}, source->rounding(), info.shape, ""};
  for (const Fact& fact : info.facts) loaded.said += fact.name + ": " + fact.value + '\n';
  for (const std::string& note : source->notes()) loaded.said += note + '\n';
  visit(loaded.type, [&](auto value) {
    for (std::size_t at = 0; at < loaded.bytes.size(); at += sizeof value) {
      std::memcpy(&value, &loaded.bytes[at], sizeof value);
      loaded.values.push_back(static_cast<double>(value));
    }
  });
  return loaded;
}

inline std::string refusal(std::string_view contents, const Ask& ask = {}) {
  try {
    return fmt::format("accepted: {}", fmt::join(load(contents, ask).values, " "));
  } catch (const Error& error) {
    return error.what();
  }
}

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

inline std::string printed(const std::vector<double>& values, std::string_view format) {
  std::string text;
  for (const double x : values) text += fmt::format(fmt::runtime(format), x) + '\n';
  return text;
}

template <class T = double>
std::vector<double> normals(std::size_t count) {
  std::mt19937_64 engine(1);
  std::normal_distribution<double> normal;
  std::vector<double> values(count);
  for (double& x : values) x = static_cast<double>(static_cast<T>(normal(engine)));
  return values;
}

inline std::string npy(std::string_view descr, std::string_view shape, std::string_view data,
                       std::string_view fortran = "False") {
  const std::string dict =
      fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}\n", descr, fortran, shape);
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(dict.size()) + '\0' + dict +
         std::string(data);
}

}  // namespace randassay::tests
