// The cells of a survey: generator x distribution x type x parameters.
#pragma once

#include <string>
#include <vector>

#include <randassay/options.hpp>
#include <randassay/type.hpp>

namespace randassay::commands {

struct GridCell {
  std::string generator;
  std::string distribution;  // With its parameters.
  Type type;
  std::string variant;

  // "rocrand:xorwow normal(0,1) f64", and then the variant if there is one.
  std::string name() const;
};

struct Grid {
  std::vector<GridCell> cells;
  // Why generators that match were left out.
  std::vector<std::string> notes;
};

// The cells in whose names each word of the pattern starts a word; * and ? are wildcards. Controls
// are among them only if the pattern names their family.
Grid make_grid(const std::string& pattern, Device device);

}  // namespace randassay::commands
