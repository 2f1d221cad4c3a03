// Fills and verifies buffers from a function of the index, in the memory where they live.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>

#include <randassay/array.hpp>
#include <randassay/buffer.hpp>
#include <randassay/detail/buffer_loops.hpp>
#include <randassay/testkit/byte_pattern.hpp>
#include <randassay/testkit/tolerance.hpp>
#include <randassay/view.hpp>

namespace randassay {

// The elements at a pointer, in whatever memory it points to.
template <class T>
class Elements {
 public:
  Elements(T* data, std::size_t size) : Elements(data, size, device::locate(data)) {}
  Elements(T* data, std::size_t size, Memory memory) : data_(data), size_(size), memory_(memory) {}

  T* data() const { return data_; }
  std::size_t size() const { return size_; }
  Memory memory() const { return memory_; }

 private:
  T* data_;
  std::size_t size_;
  Memory memory_;
};

template <class T>
struct Mismatch {
  std::size_t index;
  T expected;
  T actual;
};

// For EXPECT_TRUE.
template <class T>
struct Verification : testing::AssertionResult {
  explicit Verification(const testing::AssertionResult& result,
                        std::optional<Mismatch<T>> first_mismatch = std::nullopt)
      : AssertionResult(result), mismatch(std::move(first_mismatch)) {}

  std::optional<Mismatch<T>> mismatch;
};

namespace detail {

template <class Values, class = void>
inline constexpr bool has_memory = false;
template <class Values>
inline constexpr bool has_memory<Values, std::void_t<decltype(std::declval<Values>().memory())>> =
    true;

template <class Values>
auto elements_of(Values& values) {
  if constexpr (has_memory<Values>) {
    return Elements(values.data(), values.size(), values.memory());
  } else {
    const View all = in_storage_order(values);
    if (!all.is_contiguous())
      throw ArgumentError("a buffer must have no gaps between its elements");
    return Elements(values.data(), all.size(), Memory::host);
  }
}

void zero_bytes(void* data, std::size_t bytes, Memory memory);
void wait_for_launches(Memory memory);
testing::AssertionResult can_verify(const void* data, std::size_t size, std::size_t count);
testing::AssertionResult describe_mismatch(std::size_t index, Type type, const void* expected,
                                           const void* actual, Tolerance tolerance);

}  // namespace detail

// `values` is a contiguous container, a Buffer or Elements. Elements are numbered as they are
// stored.
template <class Values>
void zero(Values&& values) {
  const auto elements = detail::elements_of(values);
  detail::zero_bytes(elements.data(), elements.size() * sizeof *elements.data(), elements.memory());
}

inline namespace RANDASSAY_COMPILER_NAMESPACE {

// Sets element i to value_at(i). Under a GPU compiler the function must be RANDASSAY_HOST_DEVICE.
template <class Values, class F>
void fill(Values&& values, const F& value_at) {
  const auto elements = detail::elements_of(values);
  if (elements.size() == 0) return;
  if (elements.data() == nullptr) throw ArgumentError("cannot fill a null buffer");
  if (is_on_device(elements.memory())) {
    detail::fill_device(elements.data(), elements.size(), 0, value_at);
  } else {
    detail::wait_for_launches(elements.memory());
    detail::fill_on_host(elements.data(), elements.size(), 0, value_at);
  }
}

// Whether element i matches expected_at(i), rounded to the element's type, for each i below count.
template <class Values, class F, class T = detail::element_t<Values>>
Verification<T> verify_first(const Values& values, std::size_t count, const F& expected_at,
                             Tolerance tolerance = {}) {
  const auto elements = detail::elements_of(values);
  const T* data = elements.data();
  const testing::AssertionResult possible = detail::can_verify(data, elements.size(), count);
  if (!possible) return Verification<T>(possible);

  const bool on_device = is_on_device(elements.memory());
  if (!on_device) detail::wait_for_launches(elements.memory());
  const std::size_t index = on_device
                                ? detail::find_device(data, count, expected_at, tolerance)
                                : detail::find_on_host(data, count, 0, expected_at, tolerance);
  if (index == detail::kNoMismatch) return Verification<T>(possible);

  Mismatch<T> first{index, {}, {}};
  if (on_device) {
    first.expected = detail::value_on_device<T>(index, expected_at);
    device::copy(&first.actual, data + index, sizeof(T));
  } else {
    first.expected = detail::convert<T>(expected_at(index));
    first.actual = data[index];
  }
  return Verification<T>(
      detail::describe_mismatch(index, type_of<T>(), &first.expected, &first.actual, tolerance),
      first);
}

template <class Values, class F>
auto verify(const Values& values, const F& expected_at, Tolerance tolerance = {}) {
  return verify_first(values, static_cast<std::size_t>(values.size()), expected_at, tolerance);
}

}  // namespace RANDASSAY_COMPILER_NAMESPACE
}  // namespace randassay
