#include "sources/files/number.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <string>

namespace randassay::files {
namespace {

// NaN, infinity, booleans and hexadecimal.
std::optional<Number> parse_rare(std::string_view text, bool hexadecimal) {
  Number number{.text = text};
  for (const char* word :
       {"False", "True", "FALSE", "TRUE", "false", "true", "np.False_", "np.True_"}) {
    if (text == word && !hexadecimal) return number;
    number.digits ^= 1;
  }
  number.negative = text.starts_with('-');
  if (number.negative || text.starts_with('+')) text.remove_prefix(1);
  const bool has_prefix = text.starts_with("0x") || text.starts_with("0X");
  if (has_prefix) text.remove_prefix(2);
  hexadecimal = hexadecimal || has_prefix;
  number.text = text;
  if (text.empty() || text.front() == '-') return std::nullopt;
  const char* last = text.data() + text.size();
  if (hexadecimal && (!has_prefix || text.find_first_of("pP") == std::string_view::npos)) {
    const auto [end, error] = std::from_chars(text.data(), last, number.digits, 16);
    return error == std::errc() && end == last ? std::optional(number) : std::nullopt;
  }
  if (!hexadecimal && (is_digit(text.front()) || text.front() == '.')) return std::nullopt;
  double value = 0;
  const auto [end, error] = std::from_chars(
      text.data(), last, value, hexadecimal ? std::chars_format::hex : std::chars_format::general);
  if (error != std::errc() || end != last) return std::nullopt;
  number.form = Number::Form::digitless;
  number.digits = bit_cast<std::uint64_t>(value);
  return number;
}

// The number as std::from_chars takes it.
std::string respelled(std::string_view text) {
  std::string plain;
  for (const char c : text) {
    if ((c == '-' || c == '+') && !plain.ends_with('e')) plain += 'e';
    plain += c == ',' ? '.' : (c | 0x21) == 'e' ? 'e' : c;
  }
  return plain;
}

constexpr auto kPowersOfFive = [] {
  std::array<std::uint64_t, 28> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 5 * powers[i - 1];
  return powers;
}();

// The quotient has 62 bits or more. With its last one set where there is a remainder, it rounds to
// 53 as the exact one would.
double divide_by_power_of_ten(std::uint64_t digits, int power) {
  const int up = std::countl_zero(digits);
  const int down = std::countl_zero(kPowersOfFive[power]);
  const std::uint64_t divisor = kPowersOfFive[power] << down;
  const auto dividend = static_cast<__uint128_t>(digits << up) << 62;
  const auto quotient = static_cast<std::uint64_t>(dividend / divisor);
  const bool exact = quotient * divisor == static_cast<std::uint64_t>(dividend);
  const auto scale = static_cast<std::uint64_t>(1023 + down - up - 62 - power) << 52;
  return static_cast<double>(static_cast<std::int64_t>(quotient | (exact ? 0 : 1))) *
         bit_cast<double>(scale);
}

}  // namespace

Number shortened(Number number, const char* end_of_digits) {
  number.digits = 0;
  bool full = false;
  for (const char* p = number.text.data(); p != end_of_digits; ++p) {
    if (!is_digit(*p)) continue;
    std::uint64_t longer = 0;
    full = full || __builtin_mul_overflow(number.digits, 10, &longer) ||
           __builtin_add_overflow(longer, *p - '0', &longer);
    if (!full) {
      number.digits = longer;
      continue;
    }
    ++number.exponent;
    number.form = *p == '0' ? std::max(number.form, Number::Form::real) : Number::Form::cut;
  }
  return number;
}

std::optional<Number> parse_number(std::string_view cell, char mark) {
  while (!cell.empty() && std::string_view(" '\"").find(cell.front()) != std::string_view::npos) {
    if (cell.front() != ' ' && (cell.size() < 2 || cell.back() != cell.front())) break;
    if (cell.front() != ' ') cell.remove_suffix(1);
    cell.remove_prefix(1);
  }
  while (cell.ends_with(' ')) cell.remove_suffix(1);
  // NumPy prints a scalar in a list as np.float64(0.5).
  if (cell.starts_with("np.") && cell.ends_with(')') && cell.find('(') != std::string_view::npos)
    cell = cell.substr(cell.find('(') + 1, cell.size() - cell.find('(') - 2);
  if (mark == kHexadecimal) return parse_rare(cell, true);
  constexpr std::string_view kMinusSign = "\u2212";
  const bool typeset_minus = cell.starts_with(kMinusSign);
  if (typeset_minus) cell.remove_prefix(kMinusSign.size());
  if (cell.empty()) return std::nullopt;

  // The scan must stop at the cell's end, though a delimiter there may be the decimal mark.
  if (cell.find_first_of(".,") == std::string_view::npos) mark = '.';
  Number scanned;
  const bool whole_cell = scan_number(cell.data(), mark, scanned) == cell.data() + cell.size();
  std::optional<Number> number = whole_cell ? scanned : parse_rare(cell, false);
  if (number && typeset_minus) {
    if (number->negative) return std::nullopt;
    number->negative = true;
  }
  return number;
}

double magnitude_of_long(std::uint64_t digits, int exponent, Number::Form form,
                         std::string_view text) {
  if (form == Number::Form::digitless) return bit_cast<double>(digits);
  if (digits == 0) return 0;
  if (form != Number::Form::cut && exponent <= 0 && -exponent < std::ssize(kPowersOfFive)) {
    return divide_by_power_of_ten(digits, -exponent);
  }
  double value = 0;
  std::from_chars_result result = std::from_chars(text.begin(), text.end(), value);
  if (result.ptr != text.end()) {
    const std::string plain = respelled(text);
    result = std::from_chars(plain.data(), plain.data() + plain.size(), value);
  }
  if (result.ec == std::errc()) return value;
  return exponent > 0 ? std::numeric_limits<double>::infinity() : 0;
}

std::optional<std::uint64_t> whole_magnitude_of(Number number) {
  if (number.form > Number::Form::real) return std::nullopt;
  if (number.digits == 0) return 0;
  const auto places = static_cast<std::size_t>(std::abs(number.exponent));
  if (places >= kPowersOfTen.size()) return std::nullopt;
  std::uint64_t whole = number.digits / kPowersOfTen[places];
  const bool exact = number.exponent < 0
                         ? number.digits % kPowersOfTen[places] == 0
                         : !__builtin_mul_overflow(number.digits, kPowersOfTen[places], &whole);
  return exact ? std::optional(whole) : std::nullopt;
}

}  // namespace randassay::files
