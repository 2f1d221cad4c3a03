// A hint for inner loops, whose time GCC's own choices can double.
#pragma once

#include <type_traits>

namespace randassay {

// Has the compiler hold a number or a Highway vector in a register, as it stands. Otherwise GCC may
// load it again for each use, or spread the scalar work that makes it over vectors.
template <class T>
[[gnu::always_inline]] inline void hold_in_register([[maybe_unused]] T& value) {
  if constexpr (std::is_scalar_v<T>) {
    asm("" : "+r"(value));
  } else {
#if defined(__x86_64__) && !defined(__clang__)
    asm("" : "+v"(value.raw));
#endif
  }
}

}  // namespace randassay
