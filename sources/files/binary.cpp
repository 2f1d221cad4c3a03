#include "sources/files/binary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "sources/files/transposed.hpp"
#include "sources/shaped.hpp"

namespace randassay::files {
namespace {

[[noreturn]] void refuse_partial_value(const Input& input, std::uint64_t bytes, Type type) {
  throw InputError(
      fmt::format("{} ends in the middle of a value: its {} bytes are not whole {} values",
                  input.name(), bytes, name_of(type)));
}

[[noreturn]] void refuse_length(const Input& input, std::uint64_t promised, bool shorter) {
  if (shorter) {
    const std::string held = input.size() ? fmt::format("has {}", *input.size()) : "ends sooner";
    throw InputError(fmt::format("{} is truncated: its header promises {} bytes, and it {}",
                                 input.name(), promised, held));
  }
  throw InputError(
      fmt::format("{} goes on after its array ends at byte {}; save one array to a file",
                  input.name(), promised));
}

template <class Word>
void swap_bytes(void* values, std::size_t count) {
  auto* words = static_cast<Word*>(values);
  for (std::size_t i = 0; i < count; ++i) {
    if constexpr (sizeof(Word) == 2) words[i] = __builtin_bswap16(words[i]);
    if constexpr (sizeof(Word) == 4) words[i] = __builtin_bswap32(words[i]);
    if constexpr (sizeof(Word) == 8) words[i] = __builtin_bswap64(words[i]);
  }
}

class BinarySource final : public Source {
 public:
  BinarySource(SourceInfo info, std::unique_ptr<Input> input, Storage storage,
               std::vector<std::string> notes)
      : Source(std::move(info)),
        input_(std::move(input)),
        storage_(std::move(storage)),
        notes_(std::move(notes)) {}

  View produce(std::uint64_t first, std::size_t count, void* scratch) override {
    const std::size_t width = size_of(storage_.type);
    if (storage_.count) {
      count = std::min<std::uint64_t>(count, *storage_.count - std::min(first, *storage_.count));
    }
    if (storage_.step == width) {
      const std::size_t bytes = read_bytes(first, count * width, scratch);
      if (storage_.open_record)
        storage_.open_record->watch(*input_, first * width, {static_cast<char*>(scratch), bytes});
      if (bytes % width != 0 && !input_->stopped())
        refuse_partial_value(*input_, first * width + bytes, storage_.type);
      count = bytes / width;
    } else {
      count = gather(first, count, static_cast<char*>(scratch));
    }
    if (storage_.swapped && width == 2) swap_bytes<std::uint16_t>(scratch, count);
    if (storage_.swapped && width == 4) swap_bytes<std::uint32_t>(scratch, count);
    if (storage_.swapped && width == 8 && !storage_.long_double) {
      swap_bytes<std::uint64_t>(scratch, count);
    }
    if (info().sequential && count != 0 && first + count == storage_.count) check_end_of_pipe();
    return {scratch, count, storage_.type};
  }

  std::vector<std::string> notes() const override { return notes_; }

 private:
  std::size_t read_bytes(std::uint64_t first, std::size_t bytes, void* out) {
    const std::size_t got = input_->read(storage_.start + first * storage_.step, bytes, out);
    if (storage_.end && got < bytes && !input_->stopped())
      refuse_length(*input_, *storage_.end, true);
    return got;
  }

  // Picks values that lie apart, through a buffer of a bounded size.
  std::size_t gather(std::uint64_t first, std::size_t count, char* out) {
    constexpr std::size_t kBuffer = 1 << 18;
    const std::size_t width = size_of(storage_.type);
    const std::size_t stored = storage_.long_double ? sizeof(long double) : width;
    const std::size_t batch = std::max<std::uint64_t>(1, kBuffer / storage_.step);
    std::vector<char> buffer(kBuffer);
    for (std::size_t done = 0; done < count; done += batch) {
      const std::size_t taken = std::min(batch, count - done);
      const std::size_t bytes = (taken - 1) * storage_.step + stored;
      if (read_bytes(first + done, bytes, buffer.data()) < bytes) return done;
      for (std::size_t i = 0; i < taken; ++i, out += width) {
        char* value = &buffer[i * storage_.step];
        if (storage_.long_double) round_long_double(value);
        std::memcpy(out, value, width);
      }
    }
    return count;
  }

  void round_long_double(char* bytes) const {
    if (storage_.swapped) std::reverse(bytes, bytes + sizeof(long double));
    long double wide = 0;
    std::memcpy(&wide, bytes, sizeof wide);
    const auto narrow = static_cast<double>(wide);
    std::memcpy(bytes, &narrow, sizeof narrow);
  }

  void check_end_of_pipe() {
    const std::uint64_t end = storage_.end.value_or(0);
    const std::uint64_t stored =
        storage_.long_double ? sizeof(long double) : size_of(storage_.type);
    const std::uint64_t taken = storage_.start + (*storage_.count - 1) * storage_.step + stored;
    char byte = 0;
    if (taken < end && input_->read(end - 1, 1, &byte) == 0) refuse_length(*input_, end, true);
    if (input_->read(end, 1, &byte) != 0) refuse_length(*input_, end, false);
  }

  std::unique_ptr<Input> input_;
  Storage storage_;
  std::vector<std::string> notes_;
};

void count_values(const Input& input, std::uint64_t bytes, bool takes_all, Storage& storage) {
  if (takes_all && bytes % storage.step != 0) refuse_partial_value(input, bytes, storage.type);
  storage.count = bytes / storage.step;
}

}  // namespace

void check_length(const Input& input, const Storage& storage) {
  if (input.size() && storage.end && *input.size() != *storage.end)
    refuse_length(input, *storage.end, *input.size() < *storage.end);
  if (storage.count == 0U) throw InputError(fmt::format("there are no values in {}", input.name()));
}

std::unique_ptr<Source> open_binary(std::unique_ptr<Input> input, const Storage& storage,
                                    std::optional<std::uint64_t> n) {
  check_length(*input, storage);
  SourceInfo info;
  info.name = input->name();
  info.type = storage.type;
  info.path = input->path();
  info.sequential = !input->size();
  info.facts = storage.facts;
  if (storage.count && n > storage.count) {
    throw InputError(fmt::format("{} has {} values, fewer than the {} asked for", info.name,
                                 *storage.count, *n));
  }
  // Nothing vouches for the count in a pipe's header, so nobody is to allocate by it.
  info.size = n || info.sequential ? n : storage.count;
  std::vector<std::string> notes = inherit_shape(info, storage.shape);
  auto stored = std::make_unique<BinarySource>(info, std::move(input), storage, std::move(notes));
  if (storage.strides.empty()) return stored;
  return open_transposed(std::move(info), std::move(stored), storage.shape, storage.strides);
}

Storage locate_raw(const Input& input, Type type, std::optional<std::uint64_t> n) {
  Storage storage;
  storage.type = type;
  storage.step = size_of(type);
  if (const std::optional<std::uint64_t> bytes = input.size())
    count_values(input, *bytes, !n, storage);
  return storage;
}

Storage locate_raw_or_record(Input& input, Type type, std::optional<std::uint64_t> n) {
  const Records records = find_records(input);
  Storage storage = locate_raw(input, type, records.only_length ? 1 : n);
  storage.open_record = records.open;
  if (const std::optional<std::uint64_t> length = records.only_length) {
    storage.start = 4;
    storage.end = *length + 8;
    storage.facts.push_back({"format", "one Fortran record"});
    count_values(input, *length, !n, storage);
  }
  return storage;
}

}  // namespace randassay::files
