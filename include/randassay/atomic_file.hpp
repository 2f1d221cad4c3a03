// A file that is written whole or not at all, as the command line writes its reports. Where the
// file system can, the draft has no name until it is committed, so that a killed process leaves
// none.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace randassay {

class AtomicFile {
 public:
  // Throws InputError at once if the path cannot be written.
  explicit AtomicFile(const std::string& path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  // Without links, so that two names of one file are equal.
  const std::string& path() const { return path_; }

  void write(std::string_view bytes);
  // Waits until what was written is on the disk, for a file that must outlast a power cut.
  void sync();
  // Until this returns, the path holds what it held before.
  void commit();

  // Of the draft, for a lock that is to be held from the moment that it takes the path.
  int descriptor();

 private:
  std::FILE* file();
  [[noreturn]] void fail() const;

  std::string path_;
  std::string draft_;  // Empty for a device or a pipe, which is written in place.
  bool is_unnamed_ = false;
  std::FILE* file_ = nullptr;
};

}  // namespace randassay
