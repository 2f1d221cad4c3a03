// One number in text. std::from_chars alone would not tell how many digits were written, and takes
// neither decimal commas nor Fortran's exponents, so the digits are scanned here. Those that one
// division or product converts exactly stay here too; std::from_chars gets the rest.
//
// The scans load eight bytes at a time, so the text must be followed by kPadding line feeds.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include <randassay/portability.hpp>

namespace randassay::files {

inline constexpr std::size_t kPadding = 16;

// In place of a decimal mark: the numbers are whole, and in base 16 even without 0x.
inline constexpr char kHexadecimal = 'x';

// digits * 10^exponent, as it was written: 1.50 is 150 * 10^-2.
struct Number {
  enum class Form : std::uint8_t {
    integer,    // 12, 0xc or true
    real,       // 12.0 or 1e3
    cut,        // So long that digits other than 0 were left out of `digits`.
    digitless,  // NaN, infinity, or a hexadecimal float. `digits` holds a double's bits.
  };

  std::uint64_t digits = 0;
  int exponent = 0;
  unsigned negative = 0;  // 0 or 1. GCC spills a bool as a byte and reloads a word, which stalls.
  Form form = Form::integer;
  std::string_view text;  // Without the sign. Not set for a short one that was read in a vector.
};

inline constexpr auto kPowersOfTen = [] {
  std::array<std::uint64_t, 20> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

inline constexpr std::array<double, 23> kExactPowersOfTen = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

constexpr bool is_digit(char c) { return static_cast<unsigned char>(c - '0') < 10; }

constexpr std::uint64_t in_each_byte(unsigned char byte) { return 0x0101010101010101U * byte; }

inline std::uint64_t load_eight(const char* p) {
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, p, sizeof bytes);
  return bytes;
}

// Appends a run of digits to `value`, modulo 2^64, with no branch on a length below eight.
inline const char* scan_digits(const char* p, std::uint64_t& value) {
  for (;; p += 8) {
    std::uint64_t x = load_eight(p) ^ in_each_byte('0');
    const std::uint64_t others = (x | (x + in_each_byte(0x76))) & in_each_byte(0x80);
    const int count = others == 0 ? 8 : std::countr_zero(others) / 8;
    x = x << (32 - 4 * count) << (32 - 4 * count);
    x = (x * 2561 >> 8) & 0x00FF00FF00FF00FFU;      // Pairs of digits,
    x = (x * 6553601 >> 16) & 0x0000FFFF0000FFFFU;  // then fours,
    x = x * 42949672960001U >> 32;                  // then all eight.
    value = value * kPowersOfTen[count] + x;
    if (others != 0) return p + count;
  }
}

// Keeps the leading digits of a number that has too many for 64 bits.
Number shortened(Number number, const char* end_of_digits);

// Scans an ordinary decimal number. Returns where it ends, or null if there is none.
[[gnu::always_inline]] inline const char* scan_number(const char* p, char mark, Number& number) {
  number.negative = *p == '-';
  p += static_cast<int>(number.negative) | static_cast<int>(*p == '+');
  const char* const start = p;
  std::uint64_t digits = 0;
  if (p[1] == mark && is_digit(*p)) {
    digits = *p++ - '0';
  } else {
    p = scan_digits(p, digits);
  }
  std::ptrdiff_t count = p - start;
  number.exponent = 0;
  number.form = Number::Form::integer;
  if (*p == mark) {
    const char* const fraction = p + 1;
    p = scan_digits(fraction, digits);
    if (p == fraction && mark == ',') return nullptr;
    count += p - fraction;
    number.exponent = static_cast<int>(fraction - p);
    number.form = Number::Form::real;
  }
  if (count == 0) return nullptr;
  number.digits = digits;
  const char* const end_of_digits = p;
  // Fortran writes D for double precision, and drops the letter before an exponent of 3 digits.
  if (*p > '*' && *p != ',') {
    const bool lettered = (*p | 0x21) == 'e';
    const char* const sign = p + static_cast<int>(lettered);
    const bool is_signed = *sign == '-' || *sign == '+';
    if (lettered || (is_signed && number.exponent != 0)) {
      const char* const first = sign + static_cast<int>(is_signed);
      std::uint64_t power = 0;
      p = scan_digits(first, power);
      if (p == first || p - first > 5 || (!lettered && p - first != 3)) return nullptr;
      number.exponent += static_cast<int>(power) * (*sign == '-' ? -1 : 1);
      number.form = Number::Form::real;
    }
  }
  number.text = {start, p};
  if (count > 19) number = shortened(number, end_of_digits);
  return p;
}

// Reads a whole cell: any number that scan_number takes, perhaps in quotes, or a rarer form.
std::optional<Number> parse_number(std::string_view cell, char mark);

// The slow part of magnitude_of(). The members come apart so that a Number can stay in registers.
double magnitude_of_long(std::uint64_t digits, int exponent, Number::Form form,
                         std::string_view text);

// Correctly rounded, and without the sign.
inline double magnitude_of(const Number& number) {
  if (number.digits >> 53 != 0 || number.form > Number::Form::real || number.exponent < -22 ||
      number.exponent > 22) {
    return magnitude_of_long(number.digits, number.exponent, number.form, number.text);
  }
  const auto digits = static_cast<double>(static_cast<std::int64_t>(number.digits));
  return number.exponent <= 0 ? digits / kExactPowersOfTen[-number.exponent]
                              : digits * kExactPowersOfTen[number.exponent];
}

// Signs are random, so a branch on them would be mispredicted half of the time.
inline double with_sign(double magnitude, unsigned negative) {
  return bit_cast<double>(bit_cast<std::uint64_t>(magnitude) | static_cast<std::uint64_t>(negative)
                                                                   << 63);
}

inline double value_of(const Number& number) {
  return with_sign(magnitude_of(number), number.negative);
}

// Whether it is written in digits, with no fraction or exponent.
inline bool is_whole(const Number& number) {
  return number.form == Number::Form::integer && is_digit(number.text[0]);
}

// The magnitude, if it is whole and below 2^64.
std::optional<std::uint64_t> whole_magnitude_of(Number number);

}  // namespace randassay::files
