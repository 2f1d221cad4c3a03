// Counts of fixed size that stand for any number of values: an audit's sketch, the counts of
// permutations, and those of the bit battery. Counts merge exactly, so no result depends on how the
// values were cut into blocks, or on which thread or rank counted each.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <randassay/report.hpp>

#include "runs/blocks.hpp"

namespace randassay {

class Accumulator {
 public:
  virtual ~Accumulator() = default;

  // How add() is to be fed.
  virtual Blocks blocks() const = 0;
  // Says that the run has so many values at least, which may save work.
  virtual void expect(std::uint64_t /*n*/) {}

  // Counts the values whose first has the number `first`, a multiple of Blocks::unit. Only the
  // run's last block may end between such multiples. Different workers may call this at once.
  virtual void add(unsigned worker, std::uint64_t first, const View& values) = 0;
  // Counts an extent of a source in some faster way than block by block, and returns where it
  // ended. Unset if it has no such way.
  virtual std::optional<std::uint64_t> add_directly(Source& /*source*/, Extent /*extent*/,
                                                    Progress& /*progress*/) {
    return std::nullopt;
  }

  // The counts so far, as bytes for merge().
  virtual std::string save() = 0;
  // Adds the saved counts of other values, whose numbers are `shift` higher in this run.
  virtual void merge(std::string_view saved, std::uint64_t shift) = 0;
  virtual void clear() = 0;

  // Writes the checks of the n values counted, with their notes, plots and power claims, and says
  // whether they were enough. The report's alpha must be set. The counts stay as they are.
  virtual void judge(std::uint64_t n, Report& report) = 0;
};

// Counts an extent of a source, and returns where it ended.
inline std::uint64_t accumulate(Source& source, Extent extent, Accumulator& counts,
                                Progress& progress) {
  if (const auto end = counts.add_directly(source, extent, progress)) return *end;
  return read_blocks(source, counts.blocks(), extent, progress,
                     [&](unsigned worker, std::uint64_t first, const View& values) {
                       counts.add(worker, first, values);
                     });
}

}  // namespace randassay
