#include <randassay/atomic_file.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include <randassay/error.hpp>

namespace randassay {

namespace fs = std::filesystem;

AtomicFile::AtomicFile(const std::string& path) : path_(path) {
  if (path.empty()) throw InputError("the path to write to is empty");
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

// The draft is made only when there is something to put in it, so a killed run leaves none.
void AtomicFile::open() {
  if (file_ == nullptr) file_ = std::fopen((draft_.empty() ? path_ : draft_).c_str(), "wb");
  if (file_ == nullptr) fail();
}

void AtomicFile::write(std::string_view bytes) {
  open();
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail();
}

void AtomicFile::sync() {
  open();
  if (std::fflush(file_) != 0 || ::fsync(::fileno(file_)) != 0) fail();
}

void AtomicFile::commit() {
  open();
  if (std::fclose(std::exchange(file_, nullptr)) != 0) fail();
  if (!draft_.empty() && std::rename(draft_.c_str(), path_.c_str()) != 0) fail();
}

void AtomicFile::fail() const {
  throw InputError(
      fmt::format("cannot write {}: {}", path_, std::generic_category().message(errno)));
}

}  // namespace randassay
