// A generator's own code runs in this process, and may crash it or call exit().
#pragma once

#include <string>

namespace randassay::cli {

// While it lives, either ends the program with one line that names the generator, and with the
// status of an error. A signal that already has a handler, such as a sanitizer's, is left to that.
class CrashReporter {
 public:
  explicit CrashReporter(const std::string& generator);
  ~CrashReporter();
  CrashReporter(const CrashReporter&) = delete;
  CrashReporter& operator=(const CrashReporter&) = delete;
};

}  // namespace randassay::cli
