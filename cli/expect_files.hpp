// The files of accepted failures that a command reads and writes.
#pragma once

#include <optional>

#include <randassay/accepted_failures.hpp>

#include "cli/output_file.hpp"
#include "cli/ranks.hpp"
#include "cli/shared_options.hpp"

namespace randassay::cli {

class ExpectFiles {
 public:
  // Reads the one, and checks that the other can be written.
  explicit ExpectFiles(const Arguments& arguments) {
    if (arguments.text(kWriteExpect) == "-") throw ArgumentError("--write-expect needs a file");
    if (const auto path = arguments.text(kExpect)) accepted_ = AcceptedFailures::read(*path);
    const auto path = arguments.text(kWriteExpect);
    if (!path || !is_first_rank()) return;
    file_.emplace(*path, arguments);
    file_->refuse_unless_it_holds("accepted failures", [&](std::string_view head) {
      try {
        if (!head.starts_with("# Accepted failures")) AcceptedFailures::read(*path);
        return true;
      } catch (const InputError&) {
        return false;
      }
    });
  }

  const AcceptedFailures& accepted() const { return accepted_; }

  // A run that has not seen every failure must not replace a file that has.
  void write(const AcceptedFailures& seen, const Report& report) {
    const bool judged_nothing = report.cells.empty() && report.verdict == Verdict::inconclusive;
    if (!file_ || report.interrupted || judged_nothing) return;
    file_->write(seen.to_text());
    file_->commit();
  }

 private:
  AcceptedFailures accepted_;
  std::optional<OutputFile> file_;
};

}  // namespace randassay::cli
