#include "cli/output_file.hpp"

#include <filesystem>
#include <system_error>

#include <randassay/error.hpp>

#include "cli/expect.hpp"
#include "cli/shared_options.hpp"

namespace randassay::cli {
namespace {

namespace fs = std::filesystem;

bool is_input(const std::string& path, const Arguments& arguments) {
  std::error_code ignored;
  // A checkpoint counts even before it is first saved.
  if (const auto checkpoint = arguments.text(kCheckpoint);
      checkpoint && fs::weakly_canonical(fs::absolute(*checkpoint), ignored) ==
                        fs::weakly_canonical(fs::absolute(path), ignored)) {
    return true;
  }
  if (!fs::is_regular_file(path, ignored)) return false;
  for (const auto& [name, value] : arguments.given) {
    if (name.starts_with('-') && (name != kExpect.name || path == arguments.text(kWriteExpect)))
      continue;
    const bool piped = value == "-" || value.starts_with("stdin");
    if (fs::equivalent(path, value.starts_with("plugin:") ? value.substr(7) : value, ignored) ||
        (piped && fs::equivalent(path, "/dev/stdin", ignored))) {
      return true;
    }
  }
  return false;
}

}  // namespace

OutputFile::OutputFile(const std::string& path, const Arguments& arguments) : AtomicFile(path) {
  if (is_input(path, arguments))
    throw ArgumentError(path + " is an input, and will not be overwritten");
}

}  // namespace randassay::cli
