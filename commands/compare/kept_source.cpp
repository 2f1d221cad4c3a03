#include "commands/compare/kept_source.hpp"

#include <algorithm>
#include <cstring>

#include "runs/blocks.hpp"
#include "support/threads.hpp"

namespace randassay::commands {
namespace {

void copy(View from, void* to) {
  if (from.empty() || from.data() == to) return;
  if (is_on_device(from.memory())) return device::copy(to, from.data(), from.bytes());
  std::memcpy(to, from.data(), from.bytes());
}

// Has up to `room` of a source's values read straight into their places.
class Filler final : public Source {
 public:
  Filler(Source& source, std::uint64_t room, std::byte* places)
      : Source(shortened(source.info(), room)), source_(source), room_(room), places_(places) {}

  View produce(std::uint64_t first, std::size_t count, void* /*scratch*/) override {
    return fill(&Source::read, first, count);
  }
  View produce_on_device(std::uint64_t first, std::size_t count, void* /*scratch*/) override {
    return fill(&Source::read_device, first, count);
  }

 private:
  static SourceInfo shortened(SourceInfo info, std::uint64_t room) {
    if (info.size > room) info.size.reset();
    return info;
  }

  View fill(decltype(&Source::read) how, std::uint64_t first, std::size_t count) {
    if (first >= room_) return {};
    void* place = places_ + first * size_of(info().type);
    const View values = (source_.*how)(first, std::min<std::uint64_t>(count, room_ - first), place);
    copy(values, place);
    return values;
  }

  Source& source_;
  std::uint64_t room_;
  std::byte* places_;
};

}  // namespace

KeptSource::KeptSource(Source& source, std::uint64_t most_bytes, bool on_device, unsigned threads,
                       Progress& progress)
    : Source(source.info()), source_(source), width_(size_of(info().type)) {
  const std::uint64_t most = std::max<std::uint64_t>(most_bytes / width_, 1);
  if (info().size > most && !info().sequential) return;
  // A pipe gets all its room at once, since pages that are never written cost nothing, and one
  // value more, to learn whether it goes on.
  const std::uint64_t room = std::min(info().size.value_or(most + 1), most + 1);
  bytes_ = Buffer<std::byte>(room * width_, on_device ? Memory::device : Memory::host);
  Filler filler(source, room, bytes_.data());
  const auto ignore = [](unsigned, std::uint64_t, View) {};
  const std::uint64_t size =
      read_blocks(filler, {on_device ? kDeviceBlock : kHostBlock, worker_count(threads), on_device},
                  {}, progress, ignore);
  kept_ = View(bytes_.data(), size, info().type, bytes_.memory());
  is_whole_ = size <= most;
}

View KeptSource::produce(std::uint64_t first, std::size_t count, void* scratch) {
  if (kept_.empty()) return source_.read(first, count, scratch);
  const View head = kept_.subview(first, count);
  copy(head, scratch);
  if (is_whole_ || head.size() == count) return {scratch, head.size(), info().type};
  auto* rest = static_cast<std::byte*>(scratch) + head.bytes();
  const View tail = source_.read(first + head.size(), count - head.size(), rest);
  copy(tail, rest);
  return {scratch, head.size() + tail.size(), info().type};
}

View KeptSource::produce_on_device(std::uint64_t first, std::size_t count, void* scratch) {
  return kept_.empty() ? source_.read_device(first, count, scratch)
                       : Source::produce_on_device(first, count, scratch);
}

Array KeptSource::pilot() {
  constexpr std::size_t kWindows = 256;
  constexpr std::size_t kWindow = 32;
  const std::uint64_t size = kept_.empty() ? *info().size : kept_.size();
  const std::size_t windows = std::clamp<std::uint64_t>(size / kWindow, 1, kWindows);
  const std::size_t window = std::min<std::uint64_t>(size, kWindow);
  Array values(info().type, {windows * window});
  for (std::size_t k = 0; k < windows; ++k) {
    std::byte* place = static_cast<std::byte*>(values.writable()) + k * window * width_;
    const View part =
        produce((size - window) / std::max<std::size_t>(windows - 1, 1) * k, window, place);
    if (part.size() < window)
      throw InputError(info().name + " has fewer values than were asked for");
    copy(part, place);
  }
  return values;
}

}  // namespace randassay::commands
