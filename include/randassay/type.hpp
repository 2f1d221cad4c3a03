// Element types, as a run-time value and as C++ types.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include <randassay/detail/nearest.hpp>
#include <randassay/error.hpp>
#include <randassay/float16.hpp>

// Other libraries' 16-bit floats, which have the same bits as ours.
struct __half;
struct __nv_bfloat16;
struct __hip_bfloat16;
struct hip_bfloat16;
namespace Eigen {
struct half;
struct bfloat16;
}  // namespace Eigen

namespace randassay {

enum class Type : std::uint8_t { f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64 };

namespace detail {

inline constexpr std::array<std::string_view, 12> kTypeNames = {
    "f16", "bf16", "f32", "f64", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"};

template <class T, class... Candidates>
inline constexpr bool is_one_of = (std::is_same_v<T, Candidates> || ...);

template <class T>
inline constexpr bool is_half = is_one_of<T, Half, __half, Eigen::half>
#if defined(__FLT16_MAX__) && !defined(__CUDACC__)
                                || std::is_same_v<T, _Float16>
#endif
    ;

template <class T>
inline constexpr bool is_bfloat16 =
    is_one_of<T, BFloat16, __nv_bfloat16, __hip_bfloat16, hip_bfloat16, Eigen::bfloat16>;

}  // namespace detail

template <class T>
inline constexpr bool is_element = std::is_integral_v<T> || detail::is_one_of<T, float, double> ||
                                   detail::is_half<T> || detail::is_bfloat16<T>;

template <class T>
constexpr Type type_of() {
  static_assert(is_element<T>, "elements must be integers, or floats of 16, 32 or 64 bits");
  if constexpr (std::is_integral_v<T>) {
    const int width = sizeof(T) == 8 ? 3 : sizeof(T) / 2;
    return static_cast<Type>(static_cast<int>(std::is_signed_v<T> ? Type::i8 : Type::u8) + width);
  } else if constexpr (sizeof(T) == 2) {
    return detail::is_half<T> ? Type::f16 : Type::bf16;
  } else {
    return sizeof(T) == 4 ? Type::f32 : Type::f64;
  }
}

constexpr bool is_floating(Type type) { return type <= Type::f64; }

constexpr std::string_view name_of(Type type) {
  return detail::kTypeNames.at(static_cast<std::size_t>(type));
}

inline Type parse_type(std::string_view name) {
  std::string known;
  for (std::size_t i = 0; i < detail::kTypeNames.size(); ++i) {
    if (detail::kTypeNames[i] == name) return static_cast<Type>(i);
    known.append(" ").append(detail::kTypeNames[i]);
  }
  throw ArgumentError("unknown type '" + std::string(name) + "'" +
                      detail::did_you_mean(name, detail::kTypeNames) + "; the types are" + known);
}

// Calls f with a zero of the C++ type that `type` names, which must be a floating-point one.
template <class F>
decltype(auto) visit_floating(Type type, F&& f) {
  switch (type) {
    case Type::f16:
      return f(Half{});
    case Type::bf16:
      return f(BFloat16{});
    case Type::f32:
      return f(float{});
    case Type::f64:
      return f(double{});
    default:
      throw ArgumentError("this needs floating-point values, not " + std::string(name_of(type)));
  }
}

// Calls f with a zero of the C++ type that `type` names.
template <class F>
decltype(auto) visit(Type type, F&& f) {
  switch (type) {
    case Type::i8:  // NOLINT(bugprone-branch-clone): the branches differ in type.
      return f(std::int8_t{});
    case Type::i16:
      return f(std::int16_t{});
    case Type::i32:
      return f(std::int32_t{});
    case Type::i64:
      return f(std::int64_t{});
    case Type::u8:
      return f(std::uint8_t{});
    case Type::u16:
      return f(std::uint16_t{});
    case Type::u32:
      return f(std::uint32_t{});
    case Type::u64:
      return f(std::uint64_t{});
    default:
      return visit_floating(type, f);
  }
}

constexpr std::size_t size_of(Type type) {
  if (type == Type::f16) return 2;
  return std::size_t{1} << static_cast<unsigned>(type) % 4;  // The widths repeat in fours.
}

}  // namespace randassay
