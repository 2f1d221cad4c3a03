
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include <randassay/atomic_file.hpp>
#include <randassay/error.hpp>

namespace randassay {

namespace fs = std::filesystem;

namespace {

// The name by which an open file can be linked into a folder.
std::string link_to(int descriptor) { return fmt::format("/proc/self/fd/{}", descriptor); }

// Null where the file system has no unnamed files, as NFS has not, or where /proc is missing.
std::FILE* open_unnamed(const fs::path& folder) {
  const int descriptor = ::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor < 0) return nullptr;
  if (::access(link_to(descriptor).c_str(), F_OK) == 0) return ::fdopen(descriptor, "wb");
  ::close(descriptor);
  return nullptr;
}

}  // namespace

AtomicFile::AtomicFile(const std::string& path) : path_(path) {
  if (path.empty()) throw ArgumentError("the path to write to is empty");
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (fs::is_directory(status))
    throw InputError(fmt::format("cannot write {}: it is a folder", path));
  if (fs::exists(status) && !fs::is_regular_file(status)) return;
  path_ = fs::weakly_canonical(fs::absolute(path));  // Writes through a link.
  draft_ = fmt::format("{}.{}.part", path_, ::getpid());
  if (::access(fs::path(path_).parent_path().c_str(), W_OK) != 0) fail();
}

AtomicFile::~AtomicFile() {
  if (file_ != nullptr) std::fclose(file_);
  if (!draft_.empty()) std::remove(draft_.c_str());
}

// The draft is made only when there is something to put in it, in case it needs a name.
std::FILE* AtomicFile::file() {
  if (file_ != nullptr) return file_;
  if (!draft_.empty()) file_ = open_unnamed(fs::path(path_).parent_path());
  is_unnamed_ = file_ != nullptr;
  if (!is_unnamed_) file_ = std::fopen((draft_.empty() ? path_ : draft_).c_str(), "wbe");
  if (file_ == nullptr) fail();
  return file_;
}

int AtomicFile::descriptor() { return ::fileno(file()); }

void AtomicFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file()) != bytes.size()) fail();
}

void AtomicFile::sync() {
  if (std::fflush(file()) != 0 || ::fsync(descriptor()) != 0) fail();
}

// A link cannot replace a file, so an unnamed draft has a name for the moment before its rename.
void AtomicFile::commit() {
  if (std::fflush(file()) != 0) fail();
  if (is_unnamed_) {
    std::remove(draft_.c_str());  // An earlier process may have had our number.
    const std::string link = link_to(descriptor());
    if (::linkat(AT_FDCWD, link.c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) != 0) fail();
  }
  if (std::fclose(std::exchange(file_, nullptr)) != 0) fail();
  if (!draft_.empty() && std::rename(draft_.c_str(), path_.c_str()) != 0) fail();
}

void AtomicFile::fail() const {
  throw InputError(
      fmt::format("cannot write {}: {}", path_, std::generic_category().message(errno)));
}

}  // namespace randassay
