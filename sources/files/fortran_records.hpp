// Fortran's unformatted `write` puts a record's length before it and after it, as 32 bits, and
// negates some of these marks where it splits a record of over 2 GiB.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "sources/files/input.hpp"

namespace randassay::files {

// What may be a record that ends beyond the part of a pipe that is seen in advance.
class OpenRecord {
 public:
  OpenRecord(std::uint64_t start, std::uint32_t length) : start_(start), length_(length) {}

  // To be shown all the pipe's bytes, in order. Throws once the closing mark has come.
  void watch(const Input& input, std::uint64_t position, std::string_view bytes);

 private:
  std::uint64_t start_;
  std::uint32_t length_;
  bool is_ruled_out_ = false;
};

struct Records {
  std::optional<std::uint64_t> only_length;  // Set if the input is one record.
  std::optional<OpenRecord> open;
};

// Throws if the input is several records.
Records find_records(Input& input);

}  // namespace randassay::files
