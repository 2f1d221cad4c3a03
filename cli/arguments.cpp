// Reads the values of options.
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include <randassay/detail/nearest.hpp>
#include <randassay/error.hpp>

#include "cli/command.hpp"

namespace randassay::cli {
namespace {

template <class Number, class... Base>
std::optional<Number> parse(std::string_view text, Base... base) {
  Number number{};
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number, base...);
  return error == std::errc() && end == last ? std::optional(number) : std::nullopt;
}

// x * base^power + more
std::optional<std::uint64_t> times_power(std::uint64_t x, std::uint64_t base, std::uint64_t power,
                                         std::int64_t more = 0) {
  __int128 product = x;
  for (std::uint64_t i = 0; i < std::min<std::uint64_t>(power, 128); ++i) {
    if (__builtin_mul_overflow(product, base, &product)) return std::nullopt;
  }
  return __builtin_add_overflow(product, more, &x) ? std::nullopt : std::optional(x);
}

// 2^36, 2^64-1 or 2^32+5
std::optional<std::uint64_t> parse_power(std::string_view text, std::size_t caret) {
  const std::size_t sign = std::min(text.find_first_of("+-", caret), text.size());
  const auto base = parse<std::uint64_t>(text.substr(0, caret));
  const auto power = parse<std::uint64_t>(text.substr(caret + 1, sign - caret - 1));
  const auto more = sign == text.size() ? 0 : parse<std::int64_t>(text.substr(sign + 1));
  if (!base || !power || !more || *more < 0) return std::nullopt;
  return times_power(1, *base, *power, text.substr(sign).starts_with('-') ? -*more : *more);
}

std::optional<std::uint64_t> parse_whole(std::string_view text) {
  if (text.starts_with("0x")) return parse<std::uint64_t>(text.substr(2), 16);
  if (const std::size_t caret = text.find('^'); caret != std::string_view::npos)
    return parse_power(text, caret);
  if (text.find_first_of("eE") == std::string_view::npos) return parse<std::uint64_t>(text);
  const auto real = parse<long double>(text);  // It holds every 64-bit integer.
  if (!real || !(*real >= 0 && *real < 0x1p64L) || *real != std::floor(*real)) return std::nullopt;
  return static_cast<std::uint64_t>(*real);
}

std::optional<std::uint64_t> parse_bytes(std::string_view text) {
  const std::size_t at = text.find_first_of("KMGTP");
  if (at == std::string_view::npos) return parse_whole(text);
  const std::string_view rest = text.substr(at + 1);
  const auto count = parse_whole(text.substr(0, at));
  if (!count || !(rest.empty() || rest == "B" || rest == "iB")) return std::nullopt;
  return times_power(*count, 1024, std::string_view("KMGTP").find(text[at]) + 1);
}

template <class Parser>
auto convert(const Arguments& arguments, const Option& option, Parser parser,
             std::string_view wanted) -> decltype(parser("")) {
  const auto text = arguments.text(option);
  if (!text) return std::nullopt;
  if (const auto value = parser(*text)) return value;
  throw ArgumentError(fmt::format("{} is '{}'; it must be {}", option.name, *text, wanted));
}

}  // namespace

std::optional<std::string> Arguments::text(const Option& option) const {
  const auto found = given.find(option.name);
  return found == given.end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::string> Arguments::positionals() const {
  std::vector<std::string> values;
  for (const auto& [name, value] : given) {
    if (!name.starts_with('-')) values.push_back(value);
  }
  return values;
}

std::optional<double> Arguments::real(const Option& option) const {
  return convert(*this, option, parse<double>, "a number");
}

std::optional<std::uint64_t> Arguments::whole(const Option& option) const {
  return convert(*this, option, parse_whole,
                 "a whole number below 2^64, such as 1000, 1e9, 2^36 or 2^64-1");
}

std::optional<std::uint64_t> Arguments::bytes(const Option& option) const {
  return convert(*this, option, parse_bytes, "a size such as 4096, 512M, 1G or 1T");
}

std::optional<std::size_t> Arguments::choice(const Option& option,
                                             const std::vector<std::string_view>& choices) const {
  const std::optional<std::string> word = text(option);
  if (!word) return std::nullopt;
  const auto found = std::ranges::find(choices, *word);
  if (found != choices.end()) return found - choices.begin();
  throw ArgumentError(fmt::format("{} is '{}'{}; it must be one of {}", option.name, *word,
                                  detail::did_you_mean(*word, choices), fmt::join(choices, ", ")));
}

}  // namespace randassay::cli
