// A file that a command writes: whole or not at all, and never over an input.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include <randassay/atomic_file.hpp>
#include "cli/command.hpp"

namespace randassay::cli {

class OutputFile : public AtomicFile {
 public:
  // Throws at once if the path cannot be written, or is one of the command's inputs.
  OutputFile(const std::string& path, const Arguments& arguments);

  // Throws if there is a file that is not empty, and that `is_one` does not know by its first bytes
  // for an earlier output. A user who forgets an option's value names a data file by mistake.
  void refuse_unless_it_holds(std::string_view what,
                              const std::function<bool(std::string_view head)>& is_one) const;
};

}  // namespace randassay::cli
