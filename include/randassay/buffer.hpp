// An owned, uninitialised array in any kind of memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <randassay/device.hpp>
#include <randassay/error.hpp>

namespace randassay {

template <class T>
class Buffer {
 public:
  using value_type = T;

  Buffer() = default;

  explicit Buffer(std::size_t size, Memory memory = device::default_memory())
      : data_(static_cast<T*>(device::allocate(bytes_for(size), memory)), Release{memory}),
        size_(size) {}

  explicit Buffer(const std::vector<T>& values, Memory memory = device::default_memory())
      : Buffer(values.size(), memory) {
    copy(data(), values.data());
  }

  T* data() { return data_.get(); }
  const T* data() const { return data_.get(); }
  std::size_t size() const { return data_ ? size_ : 0; }
  std::size_t bytes() const { return size() * sizeof(T); }
  bool empty() const { return size() == 0; }
  Memory memory() const { return data_.get_deleter().memory; }

  std::vector<T> to_host() const {
    std::vector<T> values(size());
    copy(values.data(), data());
    return values;
  }

 private:
  struct Release {
    Memory memory;
    void operator()(T* pointer) const { device::release(pointer, memory); }
  };

  static std::size_t bytes_for(std::size_t size) {
    if (size > PTRDIFF_MAX / sizeof(T)) {
      throw ArgumentError("cannot allocate " + std::to_string(size) +
                          " values: no memory is that large");
    }
    return size * sizeof(T);
  }

  void copy(void* to, const void* from) const {
    if (empty()) return;
    if (memory() == Memory::host) {
      std::memcpy(to, from, bytes());
    } else {
      device::copy(to, from, bytes());
    }
  }

  std::unique_ptr<T, Release> data_{nullptr, Release{Memory::host}};
  std::size_t size_ = 0;
};

}  // namespace randassay
