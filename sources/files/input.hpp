// The bytes of a file or pipe.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace randassay::files {

class Input {
 public:
  // "-" is standard input. A wait for a pipe ends, as if the pipe had, once `stop` is true.
  explicit Input(const std::string& path, const std::atomic<bool>* stop = nullptr);
  ~Input();
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  const std::string& name() const { return name_; }
  // Empty for standard input.
  const std::string& path() const { return path_; }

  // Unset for a pipe, which must be read in order by one thread at a time.
  std::optional<std::uint64_t> size() const { return size_; }

  // The first `count` bytes, or all if there are fewer. They can be read again, even from a pipe.
  std::string_view head(std::size_t count);

  // Reads `count` bytes from `position`, or as many as are left. A pipe may skip forward.
  std::size_t read(std::uint64_t position, std::size_t count, void* out);

  // If so, the pipe's end may be no real one: Ctrl-C also ends the program that feeds it.
  bool stopped() const { return !size_ && stop_ != nullptr && *stop_; }

 private:
  std::size_t read_on(std::uint64_t position, std::size_t count, char* out);
  bool wait_for_pipe() const;
  [[noreturn]] void fail(int error) const;

  std::string name_;
  std::string path_;
  int descriptor_;
  std::uint64_t start_ = 0;  // Standard input may be a file that was partly read.
  std::optional<std::uint64_t> size_;
  std::string head_;
  std::uint64_t piped_ = 0;  // The bytes taken from a pipe so far.
  bool is_roomy_ = false;    // A pipe that was enlarged.
  const std::atomic<bool>* stop_;
};

}  // namespace randassay::files
