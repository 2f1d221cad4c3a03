// A file that one process at a time keeps replacing, such as a checkpoint.
//
// The lock is on the file itself, and passes to each replacement, so that a kill leaves no lock
// file behind. Of two processes that both find no file, the second to write is refused.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "support/descriptor.hpp"

namespace randassay {

class LockedFile {
 public:
  // Throws InputError if another process has the file, or if it could not be written.
  explicit LockedFile(std::string path);

  // Gives the file this content, whole and on the disk. Throws if another process has written it.
  void replace(std::initializer_list<std::string_view> parts);

 private:
  // Whether the path names another file than the one that is locked.
  bool is_replaced() const;

  std::string path_;
  Descriptor locked_;
};

}  // namespace randassay
