// The written form of a distribution, such as "gamma(2,rate=3)".
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include <randassay/distribution.hpp>

namespace randassay {
namespace {

std::string_view trim(std::string_view text) {
  while (!text.empty() && text.front() == ' ') text.remove_prefix(1);
  while (!text.empty() && text.back() == ' ') text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> split(std::string_view list) {
  std::vector<std::string_view> words;
  for (std::size_t start = 0; start <= list.size();) {
    const std::size_t comma = std::min(list.find(',', start), list.size());
    words.push_back(trim(list.substr(start, comma - start)));
    start = comma + 1;
  }
  return words;
}

// A whole number keeps all its digits; any other is the nearest double. 2^30 and 2^64-1 work too.
long double parse_number(std::string_view word, std::string_view whole) {
  const char* last = word.data() + word.size();
  const auto read = [&](const char* first, auto& number) {
    const auto [end, error] =
        std::from_chars(first + (first != last && *first == '+' ? 1 : 0), last, number);
    if (error != std::errc())
      throw ArgumentError(
          fmt::format("{}: '{}' is not a number that a double can hold", whole, word));
    return end;
  };
  double nearest = 0;
  const char* end = read(word.data(), nearest);
  long double number = nearest;
  if (std::abs(nearest) >= 0x1p53 && std::abs(nearest) <= 0x1p64) read(word.data(), number);
  if (end != last && *end == '^') {
    int power = 0;
    std::int64_t added = 0;
    end = read(end + 1, power);
    if (end != last && (*end == '-' || *end == '+')) end = read(end, added);
    number = std::copysign(std::pow(std::abs(number), power), number) + added;
  }
  if (end != last) throw ArgumentError(fmt::format("{}: '{}' is not a number", whole, word));
  return number;
}

// After normal(2) it is unclear whether 2 is the mean or the deviation. So of the parameters that
// have standard values, the list gives all or none, unless it names one.
bool is_ambiguous(const Family& family, std::size_t given) {
  const auto is_optional = [&](std::size_t i) {
    return i < family.parameters.size() && family.parameters[i].standard &&
           family.parameters[i].kind != Parameter::keyword;
  };
  return given > 0 && is_optional(given - 1) && is_optional(given);
}

}  // namespace

Distribution Distribution::parse(std::string_view text) {
  text = trim(text);
  const std::size_t open = text.find('(');
  const Family& family = find_family(trim(text.substr(0, open)));
  std::vector<long double> in_order;
  Named named;
  if (open != std::string_view::npos) {
    if (!text.ends_with(')')) throw ArgumentError(fmt::format("{}: it must end with ')'", text));
    const std::string_view list = trim(text.substr(open + 1, text.size() - open - 2));
    if (list.empty()) throw ArgumentError(fmt::format("{}: the form is {}", text, family.form()));
    for (const std::string_view word : split(list)) {
      if (const std::size_t equals = word.find('='); equals != std::string_view::npos) {
        named.emplace_back(trim(word.substr(0, equals)),
                           parse_number(trim(word.substr(equals + 1)), text));
      } else if (named.empty()) {
        in_order.push_back(parse_number(word, text));
      } else {
        throw ArgumentError(fmt::format("{}: named parameters must come last", text));
      }
    }
  }
  if (named.empty() && is_ambiguous(family, in_order.size()))
    throw ArgumentError(fmt::format("{}: the form is {}", text, family.form()));
  return {family.name, std::move(in_order), named};
}

std::string Distribution::to_string() const {
  std::vector<std::string> words;
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    const std::vector<Parameter>& all = family_->parameters;
    const Parameter& parameter = all[std::min(i, all.size() - 1)];
    if (parameter.kind == Parameter::keyword) {
      if (parameters_[i] != parameter.standard)
        words.push_back(fmt::format("{}={}", parameter.name, parameters_[i]));
    } else if (const long double size = std::abs(exact_parameters_[i]);
               parameter.kind == Parameter::whole && size >= 0x1p53L && size < 0x1p64L) {
      words.push_back(fmt::format("{:.0f}", exact_parameters_[i]));
    } else {
      words.push_back(fmt::to_string(parameters_[i]));
    }
  }
  if (loc_ != 0) words.push_back(fmt::format("loc={}", loc_));
  if (scale_ != 1) words.push_back(fmt::format("scale={}", scale_));
  return words.empty() ? name_ : fmt::format("{}({})", name_, fmt::join(words, ","));
}

}  // namespace randassay
