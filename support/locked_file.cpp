#include "support/locked_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <utility>

#include <randassay/atomic_file.hpp>
#include <randassay/error.hpp>

namespace randassay {
namespace {

// On a file system without locks the call fails in another way, and is_replaced() is the only
// guard.
bool is_locked_by_another(int descriptor) {
  return ::flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

[[noreturn]] void refuse(const std::string& path) {
  throw InputError(path + " is in use by another run; it is left to that one");
}

}  // namespace

LockedFile::LockedFile(std::string path) : path_(std::move(path)) {
  const AtomicFile can_be_written(path_);
  // NFS locks only a file that is open for writing.
  for (const int mode : {O_RDWR, O_RDONLY}) {
    if (!locked_.is_open())
      locked_ = Descriptor(::open(path_.c_str(), mode | O_CLOEXEC | O_NONBLOCK));
  }
  if (locked_.is_open() && (is_locked_by_another(locked_.get()) || is_replaced())) refuse(path_);
}

bool LockedFile::is_replaced() const {
  struct stat named {};
  struct stat held {};
  if (::stat(path_.c_str(), &named) != 0) return false;
  return ::fstat(locked_.get(), &held) != 0 || named.st_ino != held.st_ino;
}

void LockedFile::replace(std::initializer_list<std::string_view> parts) {
  AtomicFile draft(path_);
  for (const std::string_view part : parts) draft.write(part);
  draft.sync();
  Descriptor next(::fcntl(draft.descriptor(), F_DUPFD_CLOEXEC, 0));
  if (is_replaced() || is_locked_by_another(next.get())) refuse(path_);
  draft.commit();
  locked_ = std::move(next);
}

}  // namespace randassay
