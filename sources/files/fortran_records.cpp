#include "sources/files/fortran_records.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include <randassay/error.hpp>

namespace randassay::files {
namespace {

constexpr std::uint64_t kSeenInPipe = 1 << 20;
constexpr std::size_t kMarkBytes = 4;

[[noreturn]] void refuse_records(const Input& input, std::string_view what) {
  throw InputError(
      fmt::format("{} has {}, with length marks among the values; write it with access='stream', "
                  "or if they are values too, pass it as stdin8 ... stdin64",
                  input.name(), what));
}

// Reads without using up a pipe.
std::size_t look(Input& input, std::uint64_t position, std::size_t count, void* out) {
  if (input.size()) return input.read(position, count, out);
  const std::string_view head = input.head(position + count);
  return position < head.size() ? head.copy(static_cast<char*>(out), count, position) : 0;
}

// 0 beyond the end.
std::uint32_t length_at(Input& input, std::uint64_t position) {
  std::int32_t mark = 0;
  return look(input, position, kMarkBytes, &mark) == kMarkBytes ? std::abs(std::int64_t{mark}) : 0;
}

}  // namespace

void OpenRecord::watch(const Input& input, std::uint64_t position, std::string_view bytes) {
  if (is_ruled_out_) return;
  const std::string_view mark(reinterpret_cast<const char*>(&length_), kMarkBytes);
  const auto part = [&](std::uint64_t first, std::uint64_t end) {
    first = std::clamp(first, position, position + bytes.size());
    return bytes.substr(first - position, std::max(first, end) - first);
  };
  // Bytes that are common among the values would be at the record's end by chance.
  const std::uint64_t closing = start_ + kMarkBytes + length_;
  const std::string_view inside = part(start_ + 1, std::min(closing, start_ + kSeenInPipe));
  const std::string_view due = part(closing, closing + kMarkBytes);
  const std::size_t earlier = std::min(std::max(position, closing) - closing, kMarkBytes);
  is_ruled_out_ = inside.find(mark) != inside.npos || due != mark.substr(earlier, due.size());
  if (!is_ruled_out_ && !due.empty() && earlier + due.size() == kMarkBytes)
    refuse_records(input, "a Fortran record too long to be read from a pipe");
}

Records find_records(Input& input) {
  // Small integers look like the marks of a few records by chance, but not of this many.
  constexpr std::size_t kEnough = 1024;
  std::uint64_t start = 0;
  std::size_t count = 0;
  for (char byte = 0; count < kEnough && look(input, start, 1, &byte) != 0; ++count) {
    const std::uint32_t length = length_at(input, start);
    const std::uint64_t closing = start + kMarkBytes + length;
    if (!input.size() && closing > kSeenInPipe) return {std::nullopt, OpenRecord(start, length)};
    if (length == 0 || length_at(input, closing) != length) return {};
    start = closing + kMarkBytes;
  }
  if (count > 1) refuse_records(input, "several Fortran records");
  return count == 1 ? Records{start - 2 * kMarkBytes, std::nullopt} : Records{};
}

}  // namespace randassay::files
