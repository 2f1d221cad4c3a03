// Device and pinned memory for the library's own use during a run.
//
// To allocate and free it would take a good part of a short audit, so what a run gives back is kept
// for the next. At most kMostKept bytes of each kind are kept, and they are freed if an allocation
// fails. All work on this memory must be on the default stream, which orders one use after another.
#pragma once

#include <cstddef>
#include <memory>

#include <randassay/array.hpp>
#include <randassay/device.hpp>

namespace randassay::device {

inline constexpr std::size_t kMostKept = std::size_t{256} << 20;

// So many values in borrowed memory of the current GPU.
Array borrow_array(Type type, std::size_t count);

// The block goes back with the last copy of the pointer. Its bytes are not initialised.
std::shared_ptr<void> borrow(std::size_t bytes, Memory memory = Memory::device);

// Frees the blocks that are kept for the current GPU.
void free_kept_blocks();

// An array in borrowed device memory.
template <class T>
class Workspace {
 public:
  // Room for so many items. If that takes a new block, the items are lost.
  T* reserve(std::size_t size) {
    if (size > size_) {
      *this = {};
      block_ = borrow(size * sizeof(T));
      size_ = size;
    }
    return data();
  }

  T* data() const { return static_cast<T*>(block_.get()); }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

 private:
  std::shared_ptr<void> block_;
  std::size_t size_ = 0;
};

}  // namespace randassay::device
