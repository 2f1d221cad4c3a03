// Failures that a maintainer knows of and accepts, so that only new or worse ones fail.
//
// In the file each is a line: CELL | CHECK | SIZE | N. The size is the evidence in a run of N
// values, as a normal deviate, and is inf for what cannot happen at all. # starts a comment.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <randassay/report.hpp>

namespace randassay::commands {

class Expectations {
 public:
  Expectations() = default;
  // Throws Error, naming the line, for a file that is not of this form.
  explicit Expectations(const std::string& path);

  // Passes the checks of this cell that fail as expected, and notes them and those that have
  // vanished.
  void apply(const std::string& cell, Report& report) const;

  // Accepts this report's failures, and no others, in its cell.
  void replace(const std::string& cell, const Report& report);

  // As a file.
  std::string text() const;

 private:
  struct Known {
    double size;
    double n;
    std::string line;
  };

  std::map<std::string, std::map<std::string, Known>> cells_;
};

}  // namespace randassay::commands
