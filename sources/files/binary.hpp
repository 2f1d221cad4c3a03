// Values of a fixed size, as in raw files and .npy files.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "sources/files/fortran_records.hpp"
#include "sources/files/input.hpp"
#include "sources/source.hpp"

namespace randassay::files {

// Where the values lie in an input, and how they are stored.
struct Storage {
  Type type = Type::f64;
  std::uint64_t start = 0;   // In bytes.
  std::uint64_t step = 0;    // The bytes from one value to the next.
  bool swapped = false;      // In the other byte order.
  bool long_double = false;  // To be rounded to f64.
  bool boolean = false;      // Bytes that are 0 or 1.
  // The number of values and the length of the input, where a header or a file's size tells them.
  std::optional<std::uint64_t> count;
  std::optional<std::uint64_t> end;
  std::optional<OpenRecord> open_record;
  Shape shape;
  AxisStrides strides;  // In steps. Empty in row-major order.
  std::vector<Fact> facts;
};

// Throws unless the input has values, and is as long as its header says, where that is known.
void check_length(const Input& input, const Storage& storage);

// Takes the first `n` values in row-major order, or all.
std::unique_ptr<Source> open_binary(std::unique_ptr<Input> input, const Storage& storage,
                                    std::optional<std::uint64_t> n);

// Values with nothing around them.
Storage locate_raw(const Input& input, Type type, std::optional<std::uint64_t> n);

// The same, or values in one record of Fortran's unformatted output. Several records are refused.
Storage locate_raw_or_record(Input& input, Type type, std::optional<std::uint64_t> n);

}  // namespace randassay::files
