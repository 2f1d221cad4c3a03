#include "device/workspace.hpp"

#include <cstdint>
#include <list>
#include <mutex>
#include <optional>

#include "device/runtime.hpp"

namespace randassay::device {
namespace {

struct Block {
  void* pointer;
  std::size_t bytes;
  std::optional<std::uint64_t> context;
};

// Blocks move in and out by splicing, so that giving one back cannot fail.
using Blocks = std::list<Block>;

// A block is used or freed only in its own context, since any other may have been reset, and its
// addresses given out again.
class KeptBlocks {
 public:
  explicit KeptBlocks(Memory memory) : memory_(memory) {}

  // One that is large enough and less than twice that, or none.
  Blocks take(std::size_t bytes, std::optional<std::uint64_t> context) {
    const std::scoped_lock lock(mutex_);
    Blocks taken;
    auto best = blocks_.end();
    for (auto each = blocks_.begin(); each != blocks_.end(); ++each) {
      if (each->context != context || each->bytes < bytes || each->bytes / 2 >= bytes) continue;
      if (best == blocks_.end() || each->bytes < best->bytes) best = each;
    }
    if (best != blocks_.end()) taken.splice(taken.end(), blocks_, best);
    return taken;
  }

  void give_back(Blocks& one) {
    const Block block = one.front();
    if (!block.context || block.context != context_id() || block.bytes > kMostKept / 2)
      return release(block.pointer, memory_);
    {
      const std::scoped_lock lock(mutex_);
      blocks_.splice(blocks_.begin(), one);
    }
    trim(kMostKept);
  }

  // Keeps the newest blocks of the current context that fit so many bytes.
  void trim(std::size_t room) {
    const std::optional<std::uint64_t> context = context_id();
    const std::scoped_lock lock(mutex_);
    for (auto each = blocks_.begin(); each != blocks_.end();) {
      if (each->context == context && each->bytes > room) {
        release(each->pointer, memory_);
        each = blocks_.erase(each);
      } else {
        room -= each->context == context ? each->bytes : 0;
        ++each;
      }
    }
  }

 private:
  Memory memory_;
  std::mutex mutex_;
  Blocks blocks_;  // The newest first.
};

// Never destroyed, since a user's static Auditor may give blocks back while the program ends.
KeptBlocks& kept(Memory memory) {
  static auto* on_device = new KeptBlocks(Memory::device);
  static auto* pinned = new KeptBlocks(Memory::pinned);
  return memory == Memory::pinned ? *pinned : *on_device;
}

}  // namespace

std::shared_ptr<void> borrow(std::size_t bytes, Memory memory) {
  const std::optional<std::uint64_t> context = context_id();
  Blocks one = kept(memory).take(bytes, context);
  if (one.empty()) one.push_back({allocate(bytes, memory), bytes, context});
  void* pointer = one.front().pointer;
  return {pointer, [memory, one = std::move(one)](void* /*pointer*/) mutable {
            kept(memory).give_back(one);
          }};
}

Array borrow_array(Type type, std::size_t count) {
  const std::shared_ptr<void> block = borrow(count * size_of(type));
  return Array(View(block.get(), count, type, Memory::device).on(current()), block);
}

void free_kept_blocks() {
  for (const Memory memory : {Memory::device, Memory::pinned}) kept(memory).trim(0);
}

}  // namespace randassay::device
