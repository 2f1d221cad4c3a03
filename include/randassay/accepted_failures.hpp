// Failures that a maintainer knows of and accepts, so that only new or worse ones fail.
// docs/survey.md gives the form of the file, and says when a failure is worse.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include <randassay/distribution.hpp>
#include <randassay/report.hpp>
#include <randassay/source.hpp>

namespace randassay {

// The name under which an audit's failures are kept, which is that of its cell in a survey:
// "rocrand:xorwow normal(0,1) f64", and then the variant if there is one.
std::string cell_name(const SourceSpec& source, const Distribution& distribution, Type type);

class AcceptedFailures {
 public:
  // These throw InputError, with the line, for text that is not of the form. `origin` names it.
  static AcceptedFailures read(const std::string& path);
  static AcceptedFailures from_text(std::string_view text, std::string_view origin = "the text");
  std::string to_text() const;

  // Sets Check::accepted on those of the report's failures that are listed for this cell and are no
  // worse, and decides the report again. A note names each listed failure that has vanished.
  void apply(const std::string& cell, Report& report) const;

  // Makes the report's failures, accepted or not, the ones listed for this cell. A report that is
  // inconclusive or interrupted has not seen them all, and changes nothing.
  void record(const std::string& cell, const Report& report);

 private:
  // One line of the file.
  struct Failure {
    double size = 0;  // The evidence as a normal deviate. Infinity for what cannot happen at all.
    double n = 0;
    double violations = 0;  // As Check::violations.
    std::string line;

    static std::optional<Failure> parse(const std::string& line, std::string& cell,
                                        std::string& check);
    // Says how a check of `values` values is worse than this. Empty if it is not.
    std::string excess(const Check& check, double values) const;
  };

  std::map<std::string, std::map<std::string, Failure>> failures_;  // By cell, and then by check.
};

}  // namespace randassay
