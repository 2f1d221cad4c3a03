// Runs an operation of any arity over arrays, and compares all that it gives with what is due.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <randassay/buffer.hpp>
#include <randassay/detail/for_each.hpp>
#include <randassay/testkit/support.hpp>
#include <randassay/testkit/tolerance.hpp>

struct __half2;

namespace randassay {

// An argument that the operation takes by reference, and must set to these values.
template <class T>
struct Output {
  explicit Output(std::vector<T> values) : expected(std::move(values)) {}

  std::vector<T> expected;
};

namespace detail {

// The lanes of a scalar, of a std::array, or of a vector with members x, y, z and w.
template <class T, class = void>
inline constexpr std::size_t kLanesToY = 1;
template <class T>
inline constexpr std::size_t kLanesToY<T, std::void_t<decltype(T::y)>> = 2;
template <class T, class = void>
inline constexpr std::size_t kLanesToZ = kLanesToY<T>;
template <class T>
inline constexpr std::size_t kLanesToZ<T, std::void_t<decltype(T::z)>> = 3;
template <class T, class = void>
inline constexpr std::size_t kLanesToW = kLanesToZ<T>;
template <class T>
inline constexpr std::size_t kLanesToW<T, std::void_t<decltype(T::w)>> = 4;

// On AMD a vector's x can be a proxy, and a __half2's is its raw bits.
template <class T, class = void>
struct LaneOf {
  using type = std::conditional_t<std::is_same_v<T, __half2>, Half, decltype(T::x)>;
};
template <class T>
struct LaneOf<T, std::void_t<typename T::value_type>> {
  using type = typename T::value_type;
};

template <class T, bool = is_element<T>>
struct Lanes {
  using type = T;
  static constexpr std::size_t kCount = 1;
};
template <class T>
struct Lanes<T, false> {
  using type = typename LaneOf<T>::type;
  static constexpr std::size_t kCount = kLanesToW<T>;
};
template <class T, std::size_t N>
struct Lanes<std::array<T, N>, false> {
  using type = T;
  static constexpr std::size_t kCount = N;
};

// An array of scalars or short vectors, with its type erased.
struct Column {
  template <class T>
  explicit Column(const std::vector<T>& values)
      : data(reinterpret_cast<const char*>(values.data())),
        size(values.size()),
        stride(sizeof(T)),
        lanes(Lanes<T>::kCount),
        type(type_of<typename Lanes<T>::type>()) {}

  const char* data;
  std::size_t size;
  std::size_t stride;
  std::size_t lanes;
  Type type;
};

// The host's side of one launch: copies of the arrays, and the verdict on them.
class Launch {
 public:
  Launch(Memory memory, Column expected) : memory_(memory), size_(expected.size) {
    result_ = add_output(expected);
  }

  // These return where the kernel finds the array. An output starts as values that cannot match.
  const void* add_operand(Column values);
  void* add_output(Column expected);
  void add_flag(std::string text);

  void* result() const { return result_; }
  testing::AssertionResult judge(Tolerance tolerance) const;

 private:
  struct Argument {
    std::optional<Column> values;  // None for a flag.
    bool is_output;
    std::string flag;
    Buffer<char> copy;
  };

  void* add(Column values, bool is_output, const std::vector<char>& bytes);
  std::string call_at(std::size_t index) const;

  Memory memory_;
  std::size_t size_;
  std::vector<Argument> arguments_;  // The result comes first.
  void* result_;
};

template <class T>
struct Flag {
  T value;
  RANDASSAY_HOST_DEVICE const T& operator[](std::size_t /*index*/) const { return value; }
};

// Each kind of argument becomes something that the kernel indexes.
template <class T>
const T* stage(Launch& launch, const std::vector<T>& operand) {
  return static_cast<const T*>(launch.add_operand(Column(operand)));
}
template <class T>
T* stage(Launch& launch, const Output<T>& output) {
  return static_cast<T*>(launch.add_output(Column(output.expected)));
}
template <class T>
Flag<T> stage(Launch& launch, const T& flag) {
  launch.add_flag(testing::PrintToString(flag));
  return {flag};
}

// The element type that an argument needs the device to support.
template <class T>
inline constexpr Type kNeeds = type_of<std::conditional_t<is_element<T>, T, int>>();
template <class T>
inline constexpr Type kNeeds<std::vector<T>> = type_of<typename Lanes<T>::type>();
template <class T>
inline constexpr Type kNeeds<Output<T>> = kNeeds<std::vector<T>>;

inline namespace RANDASSAY_COMPILER_NAMESPACE {

struct Apply {
  template <class Operation, class Result, class... Arguments>
  RANDASSAY_DEVICE void operator()(std::size_t i, const Operation& operation, Result* result,
                                   const Arguments&... arguments) const {
    result[i] = operation(arguments[i]...);
  }
};

}  // namespace RANDASSAY_COMPILER_NAMESPACE
}  // namespace detail

inline namespace RANDASSAY_COMPILER_NAMESPACE {

// Runs on the GPU in a file that a GPU compiler builds, and on the CPU in plain C++.
struct Launcher {
  // Blocks (0: as many as the arrays need) and threads in each. Any shape covers every element.
  unsigned grid = 0;
  unsigned block = 256;
  Tolerance tolerance = {};
  Memory memory = detail::working_memory();
  // Unset: those of the GPU.
  std::optional<Features> features = {};

  // Whether operation(arguments...) gives expected[i] for each i. A std::vector passes its element
  // i, an Output passes a reference to its own, and anything else is passed as it is to every call.
  // Where the device is missing or lacks one of the types, this marks the test as skipped.
  template <class Operation, class Result, class... Arguments>
  testing::AssertionResult check(const Operation& operation, const std::vector<Result>& expected,
                                 const Arguments&... arguments) const {
    if (block == 0) throw ArgumentError("a block needs at least one thread");
    if (detail::skip_if_unsupported(
            detail::kHasKernels,
            {detail::kNeeds<std::vector<Result>>, detail::kNeeds<Arguments>...},
            features ? &*features : nullptr)) {
      return testing::AssertionSuccess();
    }
    if (expected.empty()) return testing::AssertionFailure() << "there are no values to check";
    detail::Launch launch(detail::kHasKernels ? memory : Memory::host, detail::Column(expected));
    const auto run = [&](auto... staged) {
      detail::for_each({grid, block}, expected.size(), detail::Apply{}, operation,
                       static_cast<Result*>(launch.result()), staged...);
    };
    std::apply(run, std::tuple{detail::stage(launch, arguments)...});  // Braces keep their order.
    return launch.judge(tolerance);
  }
};

}  // namespace RANDASSAY_COMPILER_NAMESPACE
}  // namespace randassay
