// Values of a fixed size: raw files, and the arrays in .npy files.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "sources/files/input.hpp"
#include "sources/source.hpp"

namespace randassay::files {

// Where the values lie, in bytes, and how they are stored.
struct Storage {
  Type type = Type::f64;
  std::uint64_t start = 0;
  std::uint64_t stride = 0;  // From one value to the next.
  bool swapped = false;      // In the other byte order.
  bool long_double = false;  // To be rounded to f64.
  // What a header promises: the number of values, and the length of the input.
  std::optional<std::uint64_t> count;
  std::optional<std::uint64_t> end;
};

// Takes `n` values, or all.
std::unique_ptr<Source> open_binary(std::unique_ptr<Input> input, const Storage& storage,
                                    std::optional<std::uint64_t> n, std::vector<Fact> facts);

std::unique_ptr<Source> open_raw(std::unique_ptr<Input> input, Type type,
                                 std::optional<std::uint64_t> n);

}  // namespace randassay::files
