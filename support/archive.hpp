// Counts as bytes, for other ranks and for checkpoints. A struct lists its members once, in a
// template that takes a Saver or a Loader. Numbers are little-endian, and a sequence follows its
// length.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>

#include <randassay/error.hpp>

namespace randassay {

static_assert(std::endian::native == std::endian::little);

// Its bytes are its value: there is no pointer and no padding.
template <class T>
concept Plain = std::is_floating_point_v<T> || std::has_unique_object_representations_v<T>;

template <class T>
concept PlainSequence = std::ranges::contiguous_range<T> && Plain<std::ranges::range_value_t<T>>;

class Saver {
 public:
  template <class... Items>
  void operator()(const Items&... items) {
    (put(items), ...);
  }

  std::string take() { return std::move(bytes_); }

 private:
  template <class T>
  void put(const T& item) {
    if constexpr (PlainSequence<T>) {
      put(std::uint64_t{std::size(item)});
      append(std::data(item), std::size(item));
    } else {
      append(&item, 1);
    }
  }

  template <Plain T>
  void append(const T* items, std::size_t count) {
    if (count != 0) bytes_.append(reinterpret_cast<const char*>(items), count * sizeof(T));
  }

  std::string bytes_;
};

class Loader {
 public:
  explicit Loader(std::string_view bytes) : bytes_(bytes) {}

  template <class... Items>
  void operator()(Items&... items) {
    (get(items), ...);
  }

  // The bytes of the next sequence, which stay where they are and may not be aligned.
  template <Plain T>
  std::string_view sequence() {
    std::uint64_t count = 0;
    get(count);
    expect(count <= bytes_.size() / sizeof(T));
    return next(count * sizeof(T));
  }

  bool ended() const { return bytes_.empty(); }

  static void expect(bool holds) {
    if (!holds) throw InputError("the saved counts do not fit this run");
  }

 private:
  // A string_view is left pointing into the bytes.
  template <class T>
  void get(T& item) {
    if constexpr (PlainSequence<T>) {
      std::uint64_t count = 0;
      get(count);
      expect(count <= bytes_.size() / sizeof(std::ranges::range_value_t<T>));
      if constexpr (std::is_same_v<T, std::string_view>) {
        item = next(count);
      } else {
        if constexpr (requires { item.resize(count); }) item.resize(count);
        expect(count == std::size(item));
        copy(std::data(item), count);
      }
    } else {
      copy(&item, 1);
    }
  }

  template <Plain T>
  void copy(T* items, std::size_t count) {
    if (count != 0) std::memcpy(items, next(count * sizeof(T)).data(), count * sizeof(T));
  }

  std::string_view next(std::size_t size) {
    expect(size <= bytes_.size());
    const std::string_view taken = bytes_.substr(0, size);
    bytes_.remove_prefix(size);
    return taken;
  }

  std::string_view bytes_;
};

template <class... Items>
std::string saved(const Items&... items) {
  Saver saver;
  saver(items...);
  return saver.take();
}

}  // namespace randassay
