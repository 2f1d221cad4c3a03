// One source of a comparison, whose values are kept in memory if they fit.
#pragma once

#include <randassay/array.hpp>

#include "runs/blocks.hpp"

namespace randassay::commands {

class KeptSource {
 public:
  // Reads all the values if they fit `most_bytes`. Of a longer source that cannot be read twice it
  // keeps that many, and of any other none.
  KeptSource(Source& source, std::uint64_t most_bytes, bool on_device, unsigned threads,
             Progress& progress);

  bool is_whole() const { return is_whole_; }
  const View& kept() const { return kept_; }

  // A few thousand values on the host, from all along the source or from all along what is kept.
  Array pilot() const;

  // Hands over every value, those that are kept and then the rest. It may be called once.
  void read_all(Progress& progress, const BlockHandler& handle);

 private:
  void keep_at_once(std::uint64_t count, Progress& progress);
  void keep_as_they_come(std::uint64_t most, Progress& progress);

  Source& source_;
  Blocks blocks_;
  Array kept_;
  bool is_whole_ = false;
};

}  // namespace randassay::commands
