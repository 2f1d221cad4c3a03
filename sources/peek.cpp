#include "sources/peek.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <randassay/buffer.hpp>

#include "sources/shaped.hpp"
#include "sources/wrapped_source.hpp"

namespace randassay {
namespace {

class PeekedSource final : public WrappedSource {
 public:
  PeekedSource(SourceInfo info, std::unique_ptr<Source> rest, Buffer<std::byte> memory, View head)
      : WrappedSource(std::move(info), std::move(rest)), memory_(std::move(memory)), head_(head) {}

  View produce(std::uint64_t first, std::size_t count, void* scratch) override {
    const View known = head_.subview(first, count);
    if (known.empty()) return inner().read(first, count, scratch);
    if (known.size() == count) return known;
    auto* after = static_cast<std::byte*>(scratch) + known.bytes();
    const View more = inner().read(head_.size(), count - known.size(), after);
    std::memcpy(scratch, known.data(), known.bytes());
    if (!more.empty()) std::memmove(after, more.data(), more.bytes());
    return {scratch, known.size() + more.size(), info().type};
  }

 private:
  Buffer<std::byte> memory_;
  View head_;
};

}  // namespace

std::unique_ptr<Source> peek(std::unique_ptr<Source> source, std::size_t most) {
  SourceInfo info = source->info();
  if (info.size) return source;
  Buffer<std::byte> memory(most * size_of(info.type), Memory::host);
  const View read = source->read(0, most, memory.data());
  if (read.empty()) return source;
  std::memmove(memory.data(), read.data(), read.bytes());
  const View head(memory.data(), read.size(), info.type);
  if (head.size() < most) {
    info.size = head.size();
    inherit_shape(info, info.shape);
  }
  return std::make_unique<PeekedSource>(std::move(info), std::move(source), std::move(memory),
                                        head);
}

}  // namespace randassay
