// A source whose values are kept in memory, if they fit.
#pragma once

#include <randassay/array.hpp>

#include "runs/run.hpp"
#include "sources/source.hpp"

namespace randassay::commands {

inline constexpr std::size_t kHostBlock = std::size_t{1} << 20;
inline constexpr std::size_t kDeviceBlock = std::size_t{1} << 26;

// It can be read again from its start, even if it is a pipe that turned out too long to keep.
class KeptSource final : public Source {
 public:
  KeptSource(Source& source, std::uint64_t most_bytes, bool on_device, unsigned threads,
             Progress& progress);

  bool is_whole() const { return is_whole_; }
  View kept() const { return kept_; }

  View produce(std::uint64_t first, std::size_t count, void* scratch) override;
  View produce_on_device(std::uint64_t first, std::size_t count, void* scratch) override;

  // A few thousand values from all along the source, or from all that is kept of a pipe.
  Array pilot();

 private:
  Source& source_;
  std::size_t width_;
  Buffer<std::byte> bytes_;
  View kept_;
  bool is_whole_ = false;
};

}  // namespace randassay::commands
