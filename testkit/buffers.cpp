#include <cstring>

#include <randassay/testkit/buffers.hpp>

#include "testkit/element_text.hpp"

namespace randassay::detail {

// A kernel or a copy may still be at work in pinned memory.
void wait_for_launches(Memory memory) {
  if (memory != Memory::host) device::synchronize();
}

void zero_bytes(void* data, std::size_t bytes, Memory memory) {
  if (bytes == 0) return;
  if (data == nullptr) throw ArgumentError("cannot zero a null buffer");
  if (is_on_device(memory)) device::set(data, 0, bytes);
  wait_for_launches(memory);
  if (!is_on_device(memory)) std::memset(data, 0, bytes);
}

testing::AssertionResult can_verify(const void* data, std::size_t size, std::size_t count) {
  if (size == 0) return testing::AssertionFailure() << "the buffer is empty";
  if (data == nullptr) return testing::AssertionFailure() << "the buffer is null";
  if (count == 0 || count > size) {
    return testing::AssertionFailure()
           << "cannot verify the first " << count << " of " << size << " elements";
  }
  return testing::AssertionSuccess() << count << " elements match";
}

testing::AssertionResult describe_mismatch(std::size_t index, Type type, const void* expected,
                                           const void* actual, Tolerance tolerance) {
  return testing::AssertionFailure()
         << fmt::format("first mismatch at index {}: expected {}, actual {}{}", index,
                        element_text(type, expected), element_text(type, actual),
                        tolerance_text(type, tolerance));
}

}  // namespace randassay::detail
