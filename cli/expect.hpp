// The files of accepted failures that a command reads and writes.
#pragma once

#include <optional>
#include <string>

#include "cli/command.hpp"
#include "cli/output_file.hpp"
#include "cli/ranks.hpp"
#include "commands/survey/expectations.hpp"

namespace randassay::cli {

inline constexpr Option kExpect{"--expect", "FILE",
                                "Accepted failures: only new or worse ones fail"};
inline constexpr Option kWriteExpect{"--write-expect", "FILE",
                                     "Write a file that accepts this run's failures"};

class ExpectFiles {
 public:
  // Reads the one, and checks that the other can be written.
  explicit ExpectFiles(const Arguments& arguments) {
    if (arguments.text(kWriteExpect) == "-") throw ArgumentError("--write-expect needs a file");
    if (const auto path = arguments.text(kExpect)) known_ = commands::Expectations(*path);
    if (const auto path = arguments.text(kWriteExpect); path && is_first_rank())
      file_.emplace(*path, arguments);
  }

  const commands::Expectations& known() const { return known_; }

  // An interrupted run has not seen every failure, and must not replace a file that has.
  void write(const commands::Expectations& seen, const Report& report) {
    if (!file_ || report.interrupted) return;
    file_->write(seen.text());
    file_->commit();
  }

 private:
  commands::Expectations known_;
  std::optional<OutputFile> file_;
};

}  // namespace randassay::cli
