#include "commands/compare/kept_source.hpp"

#include <algorithm>
#include <cstdlib>

#include "support/threads.hpp"

namespace randassay::commands {

KeptSource::KeptSource(Source& source, std::uint64_t most_bytes, bool on_device, unsigned threads,
                       Progress& progress)
    : source_(source), blocks_{on_device ? 1U << 26 : 1U << 20, worker_count(threads), on_device} {
  const SourceInfo& info = source.info();
  const std::uint64_t most = std::max<std::uint64_t>(most_bytes / size_of(info.type), 1);
  if (info.size > most && !info.sequential) return;
  // One value more than fits shows that the source goes on.
  const std::uint64_t count = std::min(info.size.value_or(most + 1), most + 1);
  if (info.sequential && !info.generated) {
    keep_as_they_come(count, progress);
  } else {
    keep_at_once(count, progress);
  }
  is_whole_ = kept().size() <= most;
}

void KeptSource::keep_at_once(std::uint64_t count, Progress& progress) {
  const auto room = std::make_shared<Array>(source_.info().type, Shape{count},
                                            blocks_.on_device ? Memory::device : Memory::host);
  Blocks blocks = blocks_;
  blocks.destination = room->writable();
  kept_ = Array(room->view().subview(0, read_blocks(source_, blocks, {0, count}, progress)), room);
}

// The length of a pipe or text is not known, so its room doubles. realloc() does that to a large
// block without a copy.
void KeptSource::keep_as_they_come(std::uint64_t most, Progress& progress) {
  const Type type = source_.info().type;
  std::unique_ptr<void, void (*)(void*)> room(nullptr, std::free);
  std::uint64_t end = 0;
  for (std::uint64_t size = 0; end == size && size < most;) {
    size = std::min(most, std::max<std::uint64_t>(2 * size, 1 << 20));
    void* larger = std::realloc(room.get(), size * size_of(type));
    if (larger == nullptr) throw DeviceError("out of memory; pass a smaller --max-memory");
    static_cast<void>(room.release());
    room.reset(larger);
    end = read_blocks(source_, {.size = 1 << 20, .destination = larger}, {end, size}, progress);
  }
  const View values(room.get(), end, type);
  kept_ = blocks_.on_device ? copy_of(values, Memory::device) : Array(values, std::move(room));
}

Array KeptSource::pilot() const {
  constexpr std::size_t kWindows = 256;
  constexpr std::size_t kWindow = 32;
  const std::unique_ptr<Source> memory = kept().empty() ? nullptr : open_view(kept());
  Source& source = memory ? *memory : source_;
  const SourceInfo& info = source.info();
  const std::uint64_t size = info.size.value();
  const std::size_t windows = std::clamp<std::uint64_t>(size / kWindow, 1, kWindows);
  const std::size_t window = std::min<std::uint64_t>(size, kWindow);
  Array values(info.type, {windows * window});
  for (std::size_t k = 0; k < windows; ++k) {
    void* place = static_cast<std::byte*>(values.writable()) + k * window * size_of(info.type);
    const View part =
        source.read((size - window) / std::max<std::size_t>(windows - 1, 1) * k, window, place);
    if (part.size() < window) throw InputError(info.name + " has fewer values than were asked for");
    if (part.origin() != place) gather(part, 0, window, place, Memory::host);
  }
  return values;
}

void KeptSource::read_all(Progress& progress, const BlockHandler& handle) {
  if (!kept().empty()) read_blocks(*open_view(kept()), blocks_, {}, progress, handle);
  if (!is_whole_) read_blocks(source_, blocks_, {kept().size()}, progress, handle);
}

}  // namespace randassay::commands
