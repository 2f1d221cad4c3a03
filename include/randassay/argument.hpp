// What is given for one parameter of a distribution: a number, an array, or text.
#pragma once

#include <cmath>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <randassay/array.hpp>

namespace randassay {
namespace detail {

template <class T>
inline constexpr bool is_text = std::is_convertible_v<const T&, std::string_view>;

template <class T>
inline constexpr bool is_values = std::is_convertible_v<const T&, View> && !is_text<T>;

template <class T>
inline constexpr bool is_number = std::is_convertible_v<const T&, long double> && !is_values<T>;

}  // namespace detail

class Argument {
 public:
  // Arrays on the host of up to so many values are copied.
  static constexpr std::size_t kMostCopied = 1 << 16;

  // A long double holds any 64-bit integer.
  template <class Number, std::enable_if_t<detail::is_number<Number>, int> = 0>
  Argument(const Number& number) : number_(number) {}

  // A container, a Buffer, a View or an Array, of any type, in any memory and with any strides.
  // A temporary is kept, an Array is shared, and a small array on the host is copied. Any other
  // must stay alive and unchanged for as long as the distribution is used.
  template <class Values,
            std::enable_if_t<detail::is_values<std::remove_reference_t<Values>>, int> = 0>
  Argument(Values&& values) {  // NOLINT(bugprone-forwarding-reference-overload): it is constrained
    using Plain = std::remove_cv_t<std::remove_reference_t<Values>>;
    if constexpr (std::is_same_v<Plain, Array>) {
      array_ = std::make_shared<Array>(std::forward<Values>(values));
    } else if constexpr (std::is_lvalue_reference_v<Values> || std::is_same_v<Plain, View>) {
      array_ = std::make_shared<Array>(copy_if_small(values));
    } else {
      const auto kept = std::make_shared<const Plain>(std::forward<Values>(values));
      array_ = std::make_shared<Array>(View(*kept), kept);
    }
  }

  template <class Text, std::enable_if_t<detail::is_text<Text>, bool> = true>
  Argument(const Text& text) : text_(text), is_text_(true) {}

  // The array in a file, which is what "@PATH" stands for. A .npy file is mapped, not read.
  static Argument from_file(const std::string& path);

  bool is_number() const { return !is_array() && !is_text_; }
  bool is_array() const { return array_ != nullptr; }
  bool is_text() const { return is_text_; }

  // NaN unless it is a number.
  long double number() const { return number_; }
  // Throws unless it is an array.
  const Array& array() const {
    if (!is_array()) throw ArgumentError("this argument is no array");
    return *array_;
  }
  // The text, or the path of an array's file if it has one.
  const std::string& text() const { return text_; }

  // 1 over a number, or over each value of an array, as for a rate where a scale is due.
  Argument reciprocal() const {
    Argument result = *this;
    result.number_ = 1 / static_cast<double>(number_);
    result.is_reciprocal_ = is_array() && !is_reciprocal_;
    return result;
  }
  // Whether array() holds 1 over the parameter's values.
  bool is_reciprocal() const { return is_reciprocal_; }

 private:
  static Array copy_if_small(const View& values) {
    const bool copies = !is_on_device(values.memory()) && values.size() <= kMostCopied;
    return copies ? copy_of(values, Memory::host) : Array(values);
  }

  long double number_ = NAN;
  std::shared_ptr<const Array> array_;
  std::string text_;
  bool is_text_ = false;
  bool is_reciprocal_ = false;
};

}  // namespace randassay
