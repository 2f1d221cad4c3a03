// A file that a command writes: whole or not at all, and never over an input.
#pragma once

#include <string>

#include <randassay/atomic_file.hpp>
#include "cli/command.hpp"

namespace randassay::cli {

class OutputFile : public AtomicFile {
 public:
  // Throws at once if the path cannot be written, or is one of the command's inputs.
  OutputFile(const std::string& path, const Arguments& arguments);
};

}  // namespace randassay::cli
