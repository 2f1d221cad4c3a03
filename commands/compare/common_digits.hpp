// Text with few digits is compared as rounded to them: both sources are brought to its grid.
#pragma once

#include <array>
#include <cstdint>

#include <randassay/report.hpp>

#include "commands/compare/kept_source.hpp"

namespace randassay::commands {

class CommonDigits {
 public:
  CommonDigits(Rounding a, Rounding b, const std::array<KeptSource, 2>& sources);

  // The values from index `first` as doubles on the grid, or unchanged if there is no need.
  Array round(View values, std::uint64_t first) const;
  // The memory that round() takes for them.
  std::uint64_t bytes_to_round(const View& values) const {
    return is_needed_ ? values.size() * sizeof(double) : 0;
  }
  void describe(Report& report) const;

 private:
  double step_at(double x) const;

  Rounding coarser_;
  bool is_needed_ = false;
};

}  // namespace randassay::commands
